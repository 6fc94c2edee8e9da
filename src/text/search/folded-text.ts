import { NEWLINE, SYMBOL, UNKNOWN } from "./bytes.ts";
import { EscapeReader, PLAIN } from "./escapes.ts";
import { DROPPED, ESCAPE, foldUnit, SPECIAL_LATIN1 } from "./fold.ts";
import { OffsetMap } from "./offset-map.ts";

/** How far before its anchor a detector may read. The text starts after as many line feeds. */
export const LOOK_BEHIND = 256;
/** The filter reads whole blocks, and so a little past the end. */
const PADDING = 16;
/** Below this length, a loop is faster than the native calls that copy in bulk. */
const BULK_LENGTH = 48;
/** After this many plain characters in a row, bulk copying resumes. */
const PLAIN_RUN = 12;
/** A longer run of invisible characters counts as a symbol, so that a stream never holds it all. */
const MAX_DROPPED_RUN = 64;

const BEYOND_LATIN1 = /[\u0100-\uffff]/g;
const escapes = new EscapeReader();
const nextSpecials = new Int32Array(SPECIAL_LATIN1.length + 1);

/**
 * A window on a text, folded to one byte a character: escapes are decoded, full-width and other
 * look-alike forms become ASCII, and invisible characters are left out.
 */
export class FoldedText {
  bytes = Buffer.allocUnsafeSlow(1024);
  /** The same memory, for the filter. */
  words = new Int32Array(this.bytes.buffer);
  length = LOOK_BEHIND;
  /** No more text will come. */
  complete = false;
  readonly offsets = new OffsetMap();
  /** The source from offset `sourceStart` on. */
  protected source = "";
  protected sourceStart = 0;
  /** The start of an escape sequence that the last chunk cut short. */
  private undecoded = "";
  private droppedRun = 0;
  private droppedAt = -1;
  private shifted = true;

  constructor() {
    this.reset();
  }

  reset(): void {
    if (this.shifted) this.bytes.fill(NEWLINE, 0, LOOK_BEHIND);
    this.shifted = this.complete = false;
    this.length = LOOK_BEHIND;
    this.source = this.undecoded = "";
    this.sourceStart = 0;
    this.droppedAt = -1;
    this.offsets.reset(LOOK_BEHIND);
  }

  hasRoomFor(count: number): boolean {
    return this.length + this.undecoded.length + count + PADDING <= this.bytes.length;
  }

  /** Forgets what no detector can still read, given its next position. Returns how far positions moved. */
  discardBefore(position: number): number {
    const distance = position - LOOK_BEHIND;
    if (distance <= 0) return 0;
    const kept = Math.max(this.offsets.startOf(distance), 0);
    this.source = this.source.slice(kept - this.sourceStart);
    this.sourceStart = kept;
    this.bytes.copyWithin(0, distance, this.length);
    this.offsets.shift(distance);
    this.length -= distance;
    this.droppedAt -= distance;
    this.shifted = true;
    return distance;
  }

  append(chunk: string, last: boolean): void {
    if (!this.hasRoomFor(chunk.length)) this.grow(chunk.length);
    const text = this.undecoded + chunk;
    const origin = this.sourceStart + this.source.length - this.undecoded.length;
    this.source += chunk;
    this.undecoded = "";
    this.complete = last;
    if (text.length < BULK_LENGTH) this.foldEach(text, 0, origin, BULK_LENGTH);
    else this.foldInBulk(text, origin);
    const { bytes, length } = this;
    for (let index = length; index < length + 6; index++) bytes[index] = UNKNOWN;
  }

  private grow(count: number): void {
    const bytes = Buffer.allocUnsafeSlow(((this.length + count) * 2 + 128) & ~7);
    this.bytes.copy(bytes, 0, 0, this.length);
    this.bytes = bytes;
    this.words = new Int32Array(bytes.buffer);
  }

  /** Copies everything natively, then visits only the characters that do not stand for themselves. */
  private foldInBulk(text: string, origin: number): void {
    const copy = this.length;
    this.bytes.write(text, copy, "latin1");
    for (let kind = 0; kind < nextSpecials.length; kind++) nextSpecials[kind] = -1;
    for (let index = 0; index < text.length; ) {
      const special = findSpecial(text, index);
      if (this.length !== copy + index) this.bytes.copyWithin(this.length, copy + index, copy + special);
      this.length += special - index;
      index = this.foldEach(text, special, origin, PLAIN_RUN);
    }
  }

  /** Folds characters one by one, until `plainRun` in a row needed nothing. Returns where it stopped. */
  private foldEach(text: string, start: number, origin: number, plainRun: number): number {
    const { bytes } = this;
    let length = this.length;
    let index = start;
    let stop = start + plainRun;
    while (index < text.length && index < stop) {
      const unit = text.charCodeAt(index);
      let byte = foldUnit(unit);
      let width = 1;
      if (byte === ESCAPE) {
        escapes.read(text, index, bytes[length - 1]!);
        if (escapes.cutShort && !this.complete) {
          this.undecoded = text.slice(index);
          index = text.length;
          break;
        }
        ({ byte, length: width } = escapes);
        if (width > 1) this.offsets.add(length, origin + index, width, escapes.encoding);
      }
      if (byte !== DROPPED) bytes[length++] = byte;
      else length = this.drop(length, origin + index, width);
      index += width;
      if (byte !== unit) stop = index + plainRun;
    }
    this.length = length;
    return index;
  }

  private drop(position: number, offset: number, width: number): number {
    this.droppedRun = position === this.droppedAt ? this.droppedRun + 1 : 1;
    this.droppedAt = position;
    if (this.droppedRun <= MAX_DROPPED_RUN) {
      this.offsets.add(position, offset + width, 1, PLAIN);
      return position;
    }
    this.bytes[position] = SYMBOL;
    return position + 1;
  }
}

/** The first index from `start` that needs folding. Each kind is searched for again only once passed. */
function findSpecial(text: string, start: number): number {
  let nearest = text.length;
  for (let kind = 0; kind < nextSpecials.length; kind++) {
    let next = nextSpecials[kind]!;
    if (next < start) {
      const char = SPECIAL_LATIN1[kind];
      next = char === undefined ? findBeyondLatin1(text, start) : text.indexOf(char, start);
      nextSpecials[kind] = next = next < 0 ? text.length : next;
    }
    if (next < nearest) nearest = next;
  }
  return nearest;
}

function findBeyondLatin1(text: string, start: number): number {
  BEYOND_LATIN1.lastIndex = start;
  return BEYOND_LATIN1.test(text) ? BEYOND_LATIN1.lastIndex - 1 : -1;
}
