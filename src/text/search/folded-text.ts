import { END, NEWLINE, SYMBOL, UNKNOWN } from "./bytes.ts";
import { EscapeReader, PLAIN } from "./escapes.ts";
import { DROPPED, ESCAPE, foldUnit } from "./fold.ts";
import { OffsetMap } from "./offset-map.ts";
import { SpecialFinder } from "./special-finder.ts";
import { unitOf } from "./units.ts";

/** How far before its anchor a detector may read. The text starts after as many line feeds. */
export const LOOK_BEHIND = 256;
/** The filter reads whole blocks, and so a little past the end. */
const PADDING = 32;
/** Below this length, a loop is faster than the native calls that copy in bulk. */
const BULK_LENGTH = 20;
/** A longer run of invisible characters counts as a symbol, so that a stream never holds it all. */
const MAX_DROPPED_RUN = 64;

const NOWHERE = 2 ** 30;
const FOUR_UNKNOWN = Math.imul(UNKNOWN, 0x01010101);
const escapes = new EscapeReader();
const specials = new SpecialFinder();

/**
 * A window on a text, folded to one byte a character: escapes are decoded, full-width and other
 * look-alike forms become ASCII, and invisible characters are left out.
 */
export class FoldedText {
  bytes = Buffer.allocUnsafeSlow(1024);
  // The same memory, for reading four bytes at once.
  words = new Int32Array(this.bytes.buffer);
  data = new DataView(this.bytes.buffer);
  length = LOOK_BEHIND;
  /** No more text will come. */
  complete = false;
  readonly offsets = new OffsetMap();
  /** The source from offset `sourceStart` on. */
  protected source = "";
  protected sourceStart = 0;
  protected lastChunk = "";
  /** The position of the last chunk, if folding left it as it was. */
  protected plainFrom = NOWHERE;
  /** The start of an escape sequence that the last chunk cut short. */
  private undecoded = "";
  /** The offset at which that starts. */
  private decodedEnd = 0;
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
    this.source = this.lastChunk = this.undecoded = "";
    this.sourceStart = this.decodedEnd = 0;
    this.droppedAt = -1;
    this.plainFrom = NOWHERE;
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
    // Slicing the joined source would first copy all of it.
    const inLastChunk = kept - (this.sourceStart + this.source.length - this.lastChunk.length);
    this.source = inLastChunk >= 0 ? this.lastChunk.slice(inLastChunk) : this.source.slice(kept - this.sourceStart);
    this.sourceStart = kept;
    this.bytes.copyWithin(0, distance, this.length);
    this.offsets.shift(distance);
    this.length -= distance;
    this.droppedAt -= distance;
    this.plainFrom = NOWHERE;
    this.shifted = true;
    return distance;
  }

  append(chunk: string, last: boolean): void {
    const text = this.undecoded === "" ? chunk : this.undecoded + chunk;
    const count = text.length;
    const origin = this.decodedEnd;
    if (!this.hasRoomFor(count)) this.grow(count);
    this.source += chunk;
    this.lastChunk = chunk;
    this.undecoded = "";
    this.decodedEnd += count;
    this.complete = last;
    this.plainFrom = NOWHERE;
    if (count < BULK_LENGTH) for (let index = 0; index < count; ) index = this.foldOne(text, index, origin);
    else this.foldInBulk(text, origin);
    const padding = last ? END : FOUR_UNKNOWN;
    this.data.setInt32(this.length, padding);
    this.data.setInt32(this.length + 4, padding);
  }

  private grow(count: number): void {
    const bytes = Buffer.allocUnsafeSlow(((this.length + count) * 2 + 128) & ~7);
    this.bytes.copy(bytes, 0, 0, this.length);
    this.bytes = bytes;
    this.words = new Int32Array(bytes.buffer);
    this.data = new DataView(bytes.buffer);
  }

  /** Copies everything natively, then visits only the characters that do not stand for themselves. */
  private foldInBulk(text: string, origin: number): void {
    const copy = this.length;
    this.bytes.write(text, copy, "latin1");
    if (!specials.start(text)) {
      if (text === this.lastChunk) this.plainFrom = copy;
      this.length += text.length;
      return;
    }
    for (let index = 0; index < text.length; ) {
      const special = specials.next(text, index);
      if (this.length !== copy + index) this.bytes.copyWithin(this.length, copy + index, copy + special);
      this.length += special - index;
      index = special;
      if (special === text.length) break;
      const count = specials.foldWideStretch(special, text.length, this.data, this.length);
      this.length += count;
      index = count > 0 ? special + count : this.foldOne(text, special, origin);
    }
  }

  /** Folds one character or escape sequence, and returns where the next starts. */
  private foldOne(text: string, index: number, origin: number): number {
    let byte = foldUnit(unitOf(text, index));
    let width = 1;
    if (byte === ESCAPE) {
      escapes.read(text, index, this.bytes[this.length - 1]!);
      if (escapes.cutShort && !this.complete) {
        this.undecoded = text.slice(index);
        this.decodedEnd = origin + index;
        return text.length;
      }
      ({ byte, length: width } = escapes);
      if (width > 1) this.offsets.add(this.length, origin + index, width, escapes.encoding);
    }
    if (byte === DROPPED) this.drop(origin + index + width);
    else this.bytes[this.length++] = byte;
    return index + width;
  }

  private drop(nextOffset: number): void {
    this.droppedRun = this.length === this.droppedAt ? this.droppedRun + 1 : 1;
    this.droppedAt = this.length;
    if (this.droppedRun <= MAX_DROPPED_RUN) this.offsets.add(this.length, nextOffset, 1, PLAIN);
    else this.bytes[this.length++] = SYMBOL;
  }
}
