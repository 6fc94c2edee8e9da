import { APOSTROPHE, BACKSLASH, DOUBLE_QUOTE, LETTER_FIRST, PERCENT, SLASH, SYMBOL } from "./bytes.ts";
import { DROPPED, foldCodePoint } from "./fold.ts";

/** How a character was written: as itself, percent-encoded, or behind that many backslashes. */
export const PLAIN = 0;
export const PERCENT_ENCODED = -1;

/** JSON in JSON in JSON writes a quote with seven backslashes. */
const MAX_BACKSLASHES = 7;
const MAX_PERCENT_DEPTH = 2;
const MAX_COLOUR_CODE = 24;
const CONTROL_LETTERS: Readonly<Record<number, number>> = { 110: 0x0a, 114: 0x0d, 116: 0x09 };

/** Decodes the escape sequence at a position. One instance is reused, so that nothing is allocated. */
export class EscapeReader {
  /** What detectors see in its place: a byte, or `DROPPED`. */
  byte = 0;
  /** Code units read. 1 means that this was no escape, and `byte` is the character itself. */
  length = 1;
  encoding = PLAIN;
  /** The text stopped before the sequence could be told. */
  cutShort = false;
  private text = "";

  read(text: string, start: number, previousByte: number): void {
    const first = text.charCodeAt(start);
    this.text = text;
    this.cutShort = false;
    this.set(first > 0xff ? SYMBOL : first, 1, PLAIN);
    if (first === BACKSLASH) this.readBackslashes(start);
    // After an apostrophe it is SQL's wildcard, as in LIKE '%4242…'.
    else if (first === PERCENT) previousByte !== APOSTROPHE && this.readPercent(start);
    else if (first === 0x1b) this.readColourCode(start, start + 1);
    else this.readSurrogatePair(start);
    this.text = "";
  }

  private readBackslashes(start: number): void {
    let index = start + 1;
    while (index - start < MAX_BACKSLASHES && this.unit(index) === BACKSLASH) index++;
    const count = index - start;
    const letter = this.unit(index);
    const control = CONTROL_LETTERS[letter];
    if (control !== undefined) this.set(control, count + 1, count);
    else if (letter === SLASH) this.set(letter, count + 1, count);
    else if (letter === 0x75) this.readUnicode(start, index + 1, count);
    else if (letter !== DOUBLE_QUOTE && letter !== APOSTROPHE) return;
    else if (count % 2 === 1) this.set(letter, count + 1, count);
    // An even number escape each other, and leave the quote as it is.
    else this.set(BACKSLASH, count, count);
  }

  private readUnicode(start: number, digits: number, backslashes: number): void {
    const unit = this.hex(digits, 4);
    if (unit < 0) return;
    this.set(foldCodePoint(unit), digits + 4 - start, backslashes);
    if (unit === 0x1b) this.readColourCode(start, digits + 4);
  }

  private readPercent(start: number): void {
    let index = start + 1;
    let byte = this.hex(index, 2);
    for (let depth = 0; byte === PERCENT && depth < MAX_PERCENT_DEPTH; depth++) {
      const inner = this.hex(index + 2, 2);
      if (inner < 0x20) break;
      index += 2;
      byte = inner;
    }
    // Other control codes are far more often a format such as %02d.
    if (byte < 0x20 && byte !== 0x0a && byte !== 0x0d && byte !== 0x09) return;
    this.set(byte < 0x80 ? byte : LETTER_FIRST + (byte & 0x1f), index + 2 - start, PERCENT_ENCODED);
  }

  /** Terminal colours, such as ESC[32m, end in a letter that would join the next word. */
  private readColourCode(start: number, bracket: number): void {
    if (this.unit(bracket) !== 0x5b) return;
    for (let index = bracket + 1; index < bracket + MAX_COLOUR_CODE; index++) {
      const unit = this.unit(index);
      if (unit === 0x6d || unit === 0x4b) this.set(DROPPED, index + 1 - start, PLAIN);
      if (unit < 0x30 || unit > 0x3b) return;
    }
  }

  private readSurrogatePair(start: number): void {
    const low = this.unit(start + 1);
    if (low >= 0xdc00 && low <= 0xdfff) this.set(foldCodePoint(this.text.codePointAt(start)!), 2, PLAIN);
  }

  /** The value of that many hexadecimal digits, or -1. */
  private hex(start: number, digits: number): number {
    let value = 0;
    for (let index = start; index < start + digits; index++) {
      const unit = this.unit(index);
      const letter = unit | 0x20;
      if (unit >= 0x30 && unit <= 0x39) value = value * 16 + unit - 0x30;
      else if (letter >= 0x61 && letter <= 0x66) value = value * 16 + letter - 0x57;
      else return -1;
    }
    return value;
  }

  private unit(index: number): number {
    if (index < this.text.length) return this.text.charCodeAt(index);
    this.cutShort = true;
    return 0;
  }

  private set(byte: number, length: number, encoding: number): void {
    this.byte = byte;
    this.length = length;
    this.encoding = encoding;
  }
}
