import {
  BLANK,
  byteClass,
  CLOSE_PAREN,
  DIGIT,
  DOT,
  HEX,
  HYPHEN,
  LETTER_OR_DIGIT,
  OPEN_PAREN,
  PLUS,
  SLASH,
  SPACE,
  ZERO,
} from "../search/bytes.ts";
import type { View } from "../search/view.ts";

const MAX_GROUPS = 9;
const MAX_DIGITS = 24;
const AREA_CODE = byteClass(/[\d -]/);

/** Bits for what separates the groups. */
export const SPACES = 1;
export const HYPHENS = 2;
export const DOTS = 4;
export const SLASHES = 8;
export const PARENS = 16;

/**
 * A number written in groups, such as `+44 (0)20 7946 0958`. Once read, `take` narrows it to its
 * first few groups. One instance is reused, since logs hold a number every few bytes.
 */
export class DigitGroups {
  /** Includes a leading plus or parenthesis. */
  start = 0;
  plus = false;
  startsInParens = false;
  /** Another number stands just before it, as in a table. */
  followsNumber = false;
  available = 0;
  readonly digits = new Uint8Array(2 * MAX_DIGITS);

  // These describe the groups taken.
  groups = 0;
  end = 0;
  digitCount = 0;
  separators = 0;
  /** The sizes of the groups as the digits of a number: 334 for `415-555-0132`. Larger ones count as 9. */
  layout = 0;

  private readonly ends = new Int32Array(MAX_GROUPS);
  private readonly digitCounts = new Int32Array(MAX_GROUPS);
  private readonly layouts = new Int32Array(MAX_GROUPS);
  private readonly separatorsAfter = new Int32Array(MAX_GROUPS);
  private readonly separatorsWithin = new Int32Array(MAX_GROUPS);
  private separator = 0;

  read(view: View, firstDigit: number): void {
    let position = firstDigit;
    let count = 0;
    let layout = 0;
    let within = 0;
    this.readPrefix(view, firstDigit);
    let inParens = this.startsInParens;
    for (this.available = 0; ; ) {
      const before = count;
      for (let digit = view.at(position) - ZERO; digit >= 0 && digit <= 9 && count <= MAX_DIGITS; ) {
        this.digits[count++] = digit;
        digit = view.at(++position) - ZERO;
      }
      const group = this.available++;
      layout = layout * 10 + Math.min(count - before, 9);
      this.ends[group] = position;
      this.digitCounts[group] = count;
      this.layouts[group] = layout;
      this.separatorsWithin[group] = within;
      position = this.readSeparator(view, position, inParens);
      this.separatorsAfter[group] = this.separator;
      if (this.separator === 0 || this.available === MAX_GROUPS || count >= MAX_DIGITS) break;
      inParens = view.at(position - 1) === OPEN_PAREN || (inParens && (this.separator & PARENS) === 0);
      within |= this.separator;
    }
    this.take(this.available);
  }

  take(groups: number): void {
    this.groups = groups;
    this.end = this.ends[groups - 1]!;
    this.digitCount = this.digitCounts[groups - 1]!;
    this.layout = this.layouts[groups - 1]!;
    this.separators = this.separatorsWithin[groups - 1]!;
  }

  /** What joins the groups taken to more digits, or 0. */
  get continuesWith(): number {
    return this.separatorsAfter[this.groups - 1]!;
  }

  get isolated(): boolean {
    return !this.followsNumber && this.continuesWith === 0;
  }

  size(group: number): number {
    return this.digitCounts[group]! - (group === 0 ? 0 : this.digitCounts[group - 1]!);
  }

  /** The number formed by `count` digits, from the one at `index`. */
  value(index: number, count: number): number {
    let value = 0;
    for (let offset = 0; offset < count; offset++) value = value * 10 + this.digits[index + offset]!;
    return value;
  }

  groupValue(group: number): number {
    const size = this.size(group);
    return this.value(this.digitCounts[group]! - size, size);
  }

  private readPrefix(view: View, firstDigit: number): void {
    const before = view.at(firstDigit - 1);
    const outer = view.at(firstDigit - 2);
    const opened = before === OPEN_PAREN || (before === PLUS && outer === OPEN_PAREN);
    const inParens = opened && closesSoon(view, firstDigit);
    const plusAt = before === OPEN_PAREN ? firstDigit - 2 : firstDigit - 1;
    this.plus = (inParens || before === PLUS) && view.at(plusAt) === PLUS && !view.is(plusAt - 1, LETTER_OR_DIGIT);
    this.start = firstDigit - Number(this.plus) - Number(inParens);
    this.startsInParens = inParens;
    const afterHex = HEX[outer] === 1 && (view.is(firstDigit - 3, DIGIT) || view.is(firstDigit - 4, DIGIT));
    this.followsNumber = before === SPACE && (DIGIT[outer] === 1 || afterHex);
  }

  /** Returns where the next group starts, and leaves `separator` 0 if none does. */
  private readSeparator(view: View, start: number, inParens: boolean): number {
    let position = start;
    let separator = 0;
    if (inParens && view.at(position) === CLOSE_PAREN) {
      separator = PARENS;
      position++;
    }
    const byte = view.at(position);
    const mark = byte === HYPHEN ? HYPHENS : byte === DOT ? DOTS : byte === SLASH ? SLASHES : 0;
    if (mark !== 0 || byte === SPACE) {
      separator |= mark || SPACES;
      position++;
    }
    // German and Dutch numbers set the area code off as in 030 / 1234567.
    if (byte === SPACE && this.available <= 4 && (this.plus || this.digits[0] === 0)) {
      const spaced = view.at(position);
      if ((spaced === HYPHEN || spaced === SLASH) && view.is(position + 1, BLANK)) position += 2;
    }
    if (this.available === 1 && view.at(position) === OPEN_PAREN && closesSoon(view, position + 1)) {
      separator |= PARENS;
      position++;
    }
    this.separator = separator !== 0 && view.is(position, DIGIT) ? separator : 0;
    return position;
  }
}

function closesSoon(view: View, firstDigit: number): boolean {
  return view.at(view.runEnd(firstDigit, AREA_CODE, 6)) === CLOSE_PAREN;
}
