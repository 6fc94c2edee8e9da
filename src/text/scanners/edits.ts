/** The replacements that one stage made, for taking later findings back to the text it was given. */
export class Edits {
  private readonly edits: { start: number; end: number; newStart: number; newEnd: number }[] = [];
  private growth = 0;

  /** Must be called in the order of the text. */
  add(start: number, end: number, newLength: number): void {
    const newStart = start + this.growth;
    this.edits.push({ start, end, newStart, newEnd: newStart + newLength });
    this.growth += newLength - (end - start);
  }

  /** An offset inside a replacement widens to the start of what was replaced. */
  originalStart(offset: number): number {
    const edit = this.lastStartingBefore(offset + 1);
    if (edit === undefined) return offset;
    return offset < edit.newEnd ? edit.start : edit.end + offset - edit.newEnd;
  }

  originalEnd(offset: number): number {
    const edit = this.lastStartingBefore(offset);
    return edit === undefined ? offset : edit.end + Math.max(offset - edit.newEnd, 0);
  }

  private lastStartingBefore(offset: number) {
    let low = 0;
    let high = this.edits.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.edits[middle]!.newStart < offset) low = middle + 1;
      else high = middle;
    }
    return low === 0 ? undefined : this.edits[low - 1];
  }
}
