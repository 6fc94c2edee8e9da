import { byteClass, LETTER, LOWER, NEWLINE, OPEN_PAREN, SPACE, UNSPACED, UPPER, WHITESPACE } from "./bytes.ts";
import type { Accept, Literal, LiteralSet } from "./literal-set.ts";
import type { View } from "./view.ts";

const LABEL_END = byteClass(/[:?=#>A-Za-z\xc0-\xff-]/);
const MAX_DISTANCE = 64;
const HINT = byteClass(/[^\n()"'=]/);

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

const [OTHER, SMALL, CAPITAL, NO_SPACES, LINE_FEED] = [0, 1, 2, 3, 4];
const KINDS = LETTER.map((letter, byte) =>
  UPPER[byte] ? CAPITAL : letter ? SMALL : UNSPACED[byte] ? NO_SPACES : OTHER,
);
KINDS[NEWLINE] = LINE_FEED;

/**
 * The value of the nearest known word among the `maxWords` before `end`. It stays on the line,
 * unless the text at `end` opens a line under a label such as "Phone:".
 */
export function nearestWord<Value>(
  view: View,
  end: number,
  words: LiteralSet<Value>,
  maxWords: number,
  accept: Accept<Value> = endsWord,
) {
  const { bytes } = view;
  let position = end;
  if (WHITESPACE[bytes[end - 1]!] === 1) {
    const afterLabel = view.runStart(end, WHITESPACE, 12);
    if (LABEL_END[bytes[afterLabel - 1]!] === 1) position = afterLabel;
  }
  const farthest = end - MAX_DISTANCE;
  for (let halves = 2 * maxWords; halves > 0; ) {
    while (position > farthest && KINDS[bytes[position - 1]!] === OTHER) position--;
    const kind = KINDS[bytes[--position]!];
    if (position < farthest || kind === LINE_FEED) break;
    if (kind === SMALL) {
      while (position > farthest && KINDS[bytes[position - 1]!] === SMALL) position--;
      if (KINDS[bytes[position - 1]!] === CAPITAL) position--;
    } else if (kind === CAPITAL) {
      while (position > farthest && KINDS[bytes[position - 1]!] === CAPITAL) position--;
    }
    // Without spaces, a word is taken to be two letters.
    halves -= kind === NO_SPACES ? 1 : 2;
    const word = words.longestAt(view, position, accept);
    if (word !== undefined) return word.value;
  }
  return undefined;
}

/** Skips the hint in a form's label, as in "Date of birth (DD/MM/YYYY): …", up to the colon. */
export function afterHint(view: View, start: number): number {
  if (view.at(start) !== OPEN_PAREN || view.at(start - 1) !== SPACE) return start;
  const end = view.runEnd(start + 1, HINT, 32);
  return view.has(end, "):") ? end + 1 : start;
}
