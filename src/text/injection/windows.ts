import { MAX_TEXT } from "./cells.ts";
import { findPassages, type Judge, type Passage } from "./passages.ts";

/** What is read on each side of the part being judged, so that no sentence is judged cut short. */
const MARGIN = 768;
const STEP = MAX_TEXT - 2 * MARGIN;

export type FindPassages = (text: string, judge: Judge) => readonly Passage[];

/**
 * Finds passages in a text of any length, in constant memory. The windows lie at fixed offsets, so
 * how the text is cut into chunks changes nothing.
 */
export class PassageSearch {
  /** No passage is still to be found that starts before this offset. */
  settled = 0;
  private readonly judge: Judge;
  private readonly find: FindPassages;
  /** The text from the offset `heldStart` on. */
  private held = "";
  private heldStart = 0;
  /** The text before this offset has been judged. */
  private judged = 0;

  constructor(judge: Judge, find: FindPassages = findPassages) {
    this.judge = judge;
    this.find = find;
  }

  /** Returns the passages that this chunk settles, in order and apart from each other. */
  push(chunk: string, last: boolean): Passage[] {
    const found: Passage[] = [];
    this.held += chunk;
    const end = this.heldStart + this.held.length;
    while (last ? this.judged < end : this.judged + STEP + MARGIN <= end) this.judgeWindow(found);
    if (last) this.settled = end;
    return found;
  }

  private judgeWindow(found: Passage[]): void {
    const { heldStart, judged } = this;
    const next = judged + STEP;
    for (const passage of this.find(this.held.slice(0, next + MARGIN - heldStart), this.judge)) {
      const start = Math.max(passage.start + heldStart, this.settled);
      const end = passage.end + heldStart;
      if (end <= Math.max(judged, start) || start >= next) continue;
      found.push({ start, end, type: passage.type, risk: passage.risk });
      this.settled = end;
    }
    this.judged = next;
    this.heldStart = next - MARGIN;
    this.held = this.held.slice(this.heldStart - heldStart);
    this.settled = Math.max(this.settled, this.heldStart);
  }
}
