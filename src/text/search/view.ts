import { type ByteClass, END, TO_LOWER } from "./bytes.ts";
import { PERCENT_ENCODED, PLAIN } from "./escapes.ts";
import { FoldedText, LOOK_BEHIND } from "./folded-text.ts";

/**
 * How detectors read the text. Every forward read goes through these methods, which note when one
 * reached the end. That is all a stream needs to know that a verdict must wait for more text.
 */
export class View extends FoldedText {
  reachedEnd = false;

  at(position: number): number {
    if (position < this.length) return this.bytes[position]!;
    this.reachedEnd = true;
    return END;
  }

  is(position: number, members: ByteClass): boolean {
    return members[this.at(position)] === 1;
  }

  /** The end of the run of `members` that starts here, reading at most `max` bytes. */
  runEnd(start: number, members: ByteClass, max: number): number {
    const { bytes } = this;
    const stop = Math.min(start + max, this.length);
    let position = start;
    while (position < stop && members[bytes[position]!] === 1) position++;
    if (position >= this.length) this.reachedEnd = true;
    return position;
  }

  /** The start of the run of `members` that ends here, reading at most `max` bytes. */
  runStart(end: number, members: ByteClass, max: number): number {
    const { bytes } = this;
    let position = end;
    while (position > end - max && members[bytes[position - 1]!] === 1) position--;
    return position;
  }

  has(position: number, literal: string): boolean {
    for (let index = 0; index < literal.length; index++) {
      if (this.at(position + index) !== literal.charCodeAt(index)) return false;
    }
    return true;
  }

  hasInAnyCase(position: number, lowerCase: string): boolean {
    for (let index = 0; index < lowerCase.length; index++) {
      if (TO_LOWER[this.at(position + index)] !== lowerCase.charCodeAt(index)) return false;
    }
    return true;
  }

  /** Bytes that have been read already, as a string. Exact for Latin-1 only. */
  slice(start: number, end: number): string {
    const { plainFrom } = this;
    // Far faster than a call into the runtime.
    if (start >= plainFrom && end >= start) return this.lastChunk.slice(start - plainFrom, end - plainFrom);
    return this.bytes.toString("latin1", start, end);
  }

  /** The code unit that a byte stands for, in any script. Slower than `at`. */
  unitAt(position: number): number {
    const byte = this.bytes[position]!;
    if (byte < 0x80) return byte;
    const encoding = this.encodingAt(position);
    if (encoding === PLAIN) return this.source.charCodeAt(this.offsets.startOf(position) - this.sourceStart);
    return encoding === PERCENT_ENCODED ? byte : Number.parseInt(this.written(position).slice(-4), 16);
  }

  /** As `slice`, but exact in every script. */
  exactSlice(start: number, end: number): string {
    return this.slice(start, end).replace(/[\x80-\xff]/g, (_, index: number) =>
      String.fromCharCode(this.unitAt(start + index)),
    );
  }

  /** `PLAIN`, `PERCENT_ENCODED`, or the number of backslashes that escaped the character. */
  encodingAt(position: number): number {
    return position < this.length ? this.offsets.encodingOf(position) : PLAIN;
  }

  /** The character as the source has it. */
  written(position: number): string {
    const { offsets, sourceStart } = this;
    return this.source.slice(offsets.startOf(position) - sourceStart, offsets.endOf(position) - sourceStart);
  }
}

const scratch = new View();

/** Folds a word or value as the same text would be folded inside a longer one. */
export function foldLiteral(literal: string): { bytes: string; exact: string; isAscii: boolean } {
  if (/^[ -$&-[\]-~]*$/.test(literal)) return { bytes: literal, exact: literal, isAscii: true };
  scratch.append(literal, true);
  const bytes = scratch.slice(LOOK_BEHIND, scratch.length);
  const exact = scratch.exactSlice(LOOK_BEHIND, scratch.length);
  scratch.reset();
  return { bytes, exact, isAscii: !/[\x80-\xff]/.test(bytes) };
}
