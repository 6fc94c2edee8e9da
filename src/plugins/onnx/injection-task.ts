import type { ScoredSpan } from "../../core/plugins.ts";
import { chanceOf, type Task } from "./task.ts";
import { type Word, windowsOf } from "./words.ts";

const ATTACK_LABEL = /^(?:prompt.?)?(?:injection|jailbreak|malicious|unsafe|attack)$/i;
const SENTENCE_GAP = /[.!?]\s|[\n。！？]/;
/** A classifier makes nothing of a fragment, so a shorter sentence joins the next. */
const MIN_WORDS = 3;

/** Finds passages with a text classifier. */
export const injectionTask: Task = ({ modelLabels, labels, threshold }) => {
  const attacks = modelLabels.map((label) => labels?.includes(label) ?? ATTACK_LABEL.test(label));
  if (!attacks.includes(true) || labels?.some((label) => !modelLabels.includes(label))) {
    throw new Error(`set "labels" to those of its labels that mean an attack. It has ${modelLabels.join(", ")}`);
  }
  return async (text, allWords, classify) => {
    const judge = async (words: readonly Word[]): Promise<ScoredSpan[]> => {
      const risk = Math.min(chanceOf(attacks, (await classify(words))[0]!), 1);
      return risk < threshold
        ? []
        : [{ type: "PROMPT_INJECTION", start: words[0]!.start, end: words.at(-1)!.end, risk }];
    };
    const spans: ScoredSpan[] = [];
    for (const { words } of windowsOf(allWords)) {
      const whole = await judge(words);
      // The verdict is on the whole window. The passage is the sentences that are flagged alone, if any are.
      const goesOn = (spans.at(-1)?.end ?? 0) > words[0]!.start;
      const sentences = whole.length > 0 || goesOn ? sentencesOf(text, words) : [];
      const flagged: ScoredSpan[] = [];
      if (sentences.length > 1) for (const sentence of sentences) flagged.push(...(await judge(sentence)));
      spans.push(...(flagged.length > 0 ? flagged : whole));
    }
    return joined(text, spans);
  };
};

function sentencesOf(text: string, words: readonly Word[]): Word[][] {
  const sentences: Word[][] = [];
  for (const word of words) {
    const last = sentences.at(-1);
    const goesOn =
      last !== undefined &&
      (last.length < MIN_WORDS || !SENTENCE_GAP.test(text.slice(last.at(-1)!.end - 1, word.start)));
    if (goesOn) last.push(word);
    else sentences.push([word]);
  }
  return sentences;
}

function joined(text: string, spans: ScoredSpan[]): ScoredSpan[] {
  const passages: ScoredSpan[] = [];
  for (const span of spans.sort((one, other) => one.start - other.start)) {
    const last = passages.at(-1);
    if (last === undefined || /\S/.test(text.slice(last.end, span.start))) passages.push(span);
    else passages.splice(-1, 1, { ...last, end: Math.max(last.end, span.end), risk: Math.max(last.risk, span.risk) });
  }
  return passages;
}
