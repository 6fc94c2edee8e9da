import type { ScoredSpan } from "../../core/plugins.ts";
import { withAddresses } from "./addresses.ts";
import { chanceOf, type Task } from "./task.ts";
import { type Word, windowsOf } from "./words.ts";

/** What the labels of common models mean, once `B-` and the like, case and punctuation are gone. */
const MEANINGS = {
  PERSON: /^(?:per|person|name|(?:given|first|middle|last|sur|family|full)name)\d?$/,
  ADDRESS: /^(?:(?:street|secondary)?address|street(?:name)?|building(?:num|number)?|(?:zip|post|postal)code)$/,
  /** A town or country says nothing about a person, unless it is part of an address. */
  PLACE: /^(?:loc|location|gpe|city|state|county|country|fac)$/,
  /** Models that know no addresses often take a street for one. */
  ORGANISATION: /^org$/,
};
/** What may stand between the words of one name. */
const WITHIN_NAME = /^[ .'’-]{0,2}$/;

/** Finds names and addresses with a token classifier. */
export const namesTask: Task = ({ modelLabels, threshold }) => {
  const plain = modelLabels.map((label) => label.toLowerCase().replace(/^[bieslu][-_]|[^a-z\d]/g, ""));
  const kinds = Object.entries(MEANINGS).map(([type, meaning]) => ({
    type,
    chosen: plain.map((label) => meaning.test(label)),
  }));
  if (!kinds.slice(0, 2).some(({ chosen }) => chosen.includes(true))) {
    throw new Error(`none of its labels means a name or an address. It has ${modelLabels.join(", ")}`);
  }
  return async (text, allWords, classify) => {
    // Where windows overlap, the one that sees more around a word decides.
    const judged: { word: Word; row: number[]; margin: number }[] = [];
    for (const { first, words } of windowsOf(allWords)) {
      for (const [index, row] of (await classify(words)).entries()) {
        const margin = Math.min(index, words.length - 1 - index);
        if (margin > (judged[first + index]?.margin ?? -1))
          judged[first + index] = { word: words[index]!, row, margin };
      }
    }
    const spans: ScoredSpan[] = [];
    for (const { word, row } of judged) {
      const kind = kinds.find(({ chosen }) => chanceOf(chosen, row) >= threshold);
      if (kind === undefined || !/[\p{L}\p{N}]/u.test(text.slice(word.start, word.end))) continue;
      const last = spans.at(-1);
      const goesOn =
        last?.type === kind.type && WITHIN_NAME.test(text.slice(last.end, word.start)) && !endsSentence(text, last);
      if (goesOn) spans.pop();
      spans.push({
        type: kind.type,
        start: goesOn ? last.start : word.start,
        end: word.end,
        risk: chanceOf(kind.chosen, row),
      });
    }
    return withAddresses(text, spans);
  };
};

/** A full stop after an initial or "St" ends none. */
function endsSentence(text: string, { start, end }: ScoredSpan): boolean {
  return text[end] === "." && /\p{L}{3}$/u.test(text.slice(Math.max(start, end - 3), end));
}
