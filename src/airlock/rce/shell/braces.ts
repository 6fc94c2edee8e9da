import { UNKNOWN } from "../taint.ts";

export const MAX_ALTERNATIVES = 256;

/** The words that `{a,b{c,d}}` stands for. Of a range, only its ends. Too many are one unknown. */
export function expandBraces(text: string): string[] {
  const words: string[] = [];
  const pending = [text];
  for (let word = pending.pop(); word !== undefined; word = pending.pop()) {
    const innermost = /\{([^{}]*)\}/.exec(word);
    if (innermost === null) {
      words.push(word.replace(/['"\\]/g, ""));
      continue;
    }
    const [before, after] = [word.slice(0, innermost.index), word.slice(innermost.index + innermost[0].length)];
    const choices = innermost[1]!.split(innermost[1]!.includes(",") ? "," : "..");
    if (words.length + pending.length + choices.length > MAX_ALTERNATIVES || text.length > 4096) return [UNKNOWN];
    pending.push(...choices.reverse().map((choice) => before + choice + after));
  }
  return [...new Set(words)];
}
