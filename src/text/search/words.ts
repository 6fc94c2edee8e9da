import { byteClass, LETTER, LOWER, NEWLINE, UNSPACED, UPPER, WHITESPACE } from "./bytes.ts";
import type { Literal, LiteralSet } from "./literal-set.ts";
import type { View } from "./view.ts";

/** Whether two letters meet here inside one word. `apiKey` and `APIKey` are two words each. */
export function insideWord(view: View, position: number): boolean {
  const before = view.at(position - 1);
  if (LETTER[before] !== 1) return false;
  const here = view.at(position);
  if (LETTER[here] !== 1) return false;
  if (UPPER[here] !== 1) return true;
  return UPPER[before] === 1 && !view.is(position + 1, LOWER);
}

export function endsWord(view: View, start: number, { length }: Literal<unknown>): boolean {
  return !insideWord(view, start + length);
}

const LABEL_END = byteClass(/[:?=#>-]/);
const MAX_DISTANCE = 64;

/**
 * The value of the nearest known word among the `maxWords` before `end`. It stays on the line,
 * unless the text at `end` opens a line under a label such as "Phone:".
 */
export function nearestWord<Value>(view: View, end: number, words: LiteralSet<Value>, maxWords: number) {
  const { bytes } = view;
  const afterLabel = view.runStart(end, WHITESPACE, 12);
  let position = LABEL_END[bytes[afterLabel - 1]!] === 1 || LETTER[bytes[afterLabel - 1]!] === 1 ? afterLabel : end;
  let remaining = maxWords;
  while (--position >= end - MAX_DISTANCE && remaining > 0) {
    const byte = bytes[position]!;
    if (byte === NEWLINE) break;
    if (LETTER[byte] === 1) {
      if (insideWord(view, position)) continue;
      remaining--;
    } else if (UNSPACED[byte] === 1) remaining -= 0.5;
    else continue;
    const word = words.longestAt(view, position, endsWord);
    if (word !== undefined) return word.value;
  }
  return undefined;
}
