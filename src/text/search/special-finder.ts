import { foldSimpleUnits } from "./fold.ts";

/** Every Latin-1 character that does not fold to itself. */
const SPECIAL_LATIN1 = ["\\", "%", "\x1b", "\xa0", "\xad"];
/** Fails at once on a string that the engine stores in one byte a character. */
const BEYOND_LATIN1 = /[\u0100-\uffff]/;
const ANY_SPECIAL = new RegExp(`[${SPECIAL_LATIN1.map((char) => `\\${char}`).join("")}\\u0100-\\uffff]`);
const SHORT_TEXT = 100;

/** Finds the characters of a text that need folding. Each kind is searched for again only once passed. */
export class SpecialFinder {
  private readonly nextLatin1 = new Int32Array(SPECIAL_LATIN1.length);
  private nextWide = 0;
  // The text's code units, if it has wide ones. Typed arrays read several times faster than strings.
  private buffer = Buffer.alloc(0);
  private units = new Uint16Array(0);
  private unitPairs = new Int32Array(0);

  /** Returns false if the text has none. */
  start(text: string): boolean {
    // One call of a pattern beats six searches, until the text is long enough for their speed to count.
    if (text.length < SHORT_TEXT && !ANY_SPECIAL.test(text)) return false;
    for (let kind = 0; kind < SPECIAL_LATIN1.length; kind++) this.nextLatin1[kind] = -1;
    const firstWide = text.search(BEYOND_LATIN1);
    this.nextWide = firstWide < 0 ? text.length : firstWide;
    if (firstWide < 0) return this.next(text, 0) < text.length;
    if (this.units.length < text.length + 16) {
      this.unitPairs = new Int32Array(text.length + 16);
      this.units = new Uint16Array(this.unitPairs.buffer);
      this.buffer = Buffer.from(this.unitPairs.buffer);
    }
    this.buffer.write(text, "utf16le");
    // Ends the search in `findWide`.
    this.units[text.length] = 0xffff;
    return true;
  }

  /** The first such index from `from`, or the length of the text. */
  next(text: string, from: number): number {
    if (this.nextWide < from) this.nextWide = this.findWide(from);
    let nearest = this.nextWide;
    for (let kind = 0; kind < SPECIAL_LATIN1.length && nearest > from; kind++) {
      let next = this.nextLatin1[kind]!;
      if (next < from) {
        next = text.indexOf(SPECIAL_LATIN1[kind]!, from);
        this.nextLatin1[kind] = next = next < 0 ? text.length : next;
      }
      if (next < nearest) nearest = next;
    }
    return nearest;
  }

  /** If a wide character is at `start`, folds what it can from there in one go. Returns how many. */
  foldWideStretch(start: number, end: number, out: DataView, at: number): number {
    if (start !== this.nextWide) return 0;
    const { units } = this;
    // A lone symbol is followed by Latin-1 again, which is copied already.
    const dense = units[start + 3]! + units[start + 4]! > 0x1ff && units[start + 12]! + units[start + 13]! > 0x1ff;
    return dense ? foldSimpleUnits(units, start, Math.min(end, start + 4096), out, at) : 0;
  }

  private findWide(from: number): number {
    const { units, unitPairs } = this;
    if (units[from]! > 0xff) return from;
    let pair = (from + 1) >> 1;
    while (((unitPairs[pair]! | unitPairs[pair + 1]! | unitPairs[pair + 2]! | unitPairs[pair + 3]!) & 0xff00ff00) === 0)
      pair += 4;
    let index = 2 * pair;
    while (units[index]! <= 0xff) index++;
    return index;
  }
}
