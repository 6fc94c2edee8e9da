import { PLAIN } from "./escapes.ts";

/**
 * Maps positions in the folded text back to offsets in the source. It stores only the places where
 * the two stop moving in step, so plain text costs nothing.
 */
export class OffsetMap {
  // Entry i says: the character at positions[i] starts at offsets[i], is widths[i] code units
  // wide, and those after it are one unit each.
  private readonly positions: number[] = [];
  private readonly offsets: number[] = [];
  private readonly widths: number[] = [];
  private readonly encodings: number[] = [];
  private count = 0;

  reset(firstPosition: number): void {
    this.count = 0;
    this.add(0, -firstPosition, 1, PLAIN);
  }

  /** A later entry for the same position replaces the earlier one. */
  add(position: number, offset: number, width: number, encoding: number): void {
    const index = this.count > 0 && this.positions[this.count - 1] === position ? this.count - 1 : this.count++;
    this.positions[index] = position;
    this.offsets[index] = offset;
    this.widths[index] = width;
    this.encodings[index] = encoding;
  }

  startOf(position: number): number {
    const index = this.entryFor(position);
    const distance = position - this.positions[index]!;
    return this.offsets[index]! + (distance === 0 ? 0 : distance + this.widths[index]! - 1);
  }

  /** The offset just after the character, before anything invisible that follows it. */
  endOf(position: number): number {
    const index = this.entryFor(position);
    return this.offsets[index]! + position - this.positions[index]! + this.widths[index]!;
  }

  /** The first position whose character reaches past `offset`, or `limit`. */
  positionOf(offset: number, limit: number): number {
    const inStep = offset - this.offsets[0]! + this.positions[0]!;
    if (this.count === 1 && this.widths[0] === 1) return Math.max(Math.min(inStep, limit), 0);
    let low = 0;
    let high = limit;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.endOf(middle) > offset) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  encodingOf(position: number): number {
    const index = this.entryFor(position);
    return this.positions[index] === position ? this.encodings[index]! : PLAIN;
  }

  /** Forgets the first `distance` positions and renumbers the rest. */
  shift(distance: number): void {
    const first = this.entryFor(distance);
    const total = this.count;
    this.count = 0;
    for (let index = first; index < total; index++) {
      this.add(this.positions[index]! - distance, this.offsets[index]!, this.widths[index]!, this.encodings[index]!);
    }
  }

  private entryFor(position: number): number {
    let low = 0;
    let high = this.count - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.positions[middle]! <= position) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
