import { LOOK_BEHIND } from "./folded-text.ts";
import { View } from "./view.ts";

/** The folded text as strings, for an engine other than ours, and the way back from its indexes to the source. */
export class DecodedText {
  private readonly view = new View();
  /** Added to an index, it gives a position in the view. */
  private shift = LOOK_BEHIND;

  /** Returns the text that the chunk adds. No index before `keepFrom` will be asked about again. */
  push(chunk: string, last: boolean, keepFrom: number): string {
    const { view } = this;
    if (!view.hasRoomFor(chunk.length)) this.shift -= view.discardBefore(keepFrom + this.shift);
    const start = view.length;
    view.append(chunk, last);
    return view.exactSlice(start, view.length);
  }

  startOf(index: number): number {
    return this.view.offsets.startOf(index + this.shift);
  }

  endOf(index: number): number {
    return this.view.offsets.endOf(index + this.shift);
  }
}
