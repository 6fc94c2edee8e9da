import { SPACE } from "./bytes.ts";
import type { Check, Detector, Matches } from "./detector.ts";
import type { Filter } from "./filter.ts";
import { LOOK_BEHIND } from "./folded-text.ts";
import type { View } from "./view.ts";

/** A match, in offsets of the source. `owner` is whatever was listed beside its detector. */
export interface Span<Owner> {
  start: number;
  end: number;
  type: string;
  owner: Owner;
}

export interface Collector<Owner> {
  readonly view: View;
  readonly spans: Span<Owner>[];
  /** Takes positions in the view. */
  add(start: number, end: number, type: string, owner: Owner): void;
}

/** One detector's progress through the text. */
export class Lane<Owner> implements Matches {
  /** Every anchor before this position is decided. */
  cursor = LOOK_BEHIND;
  continuation: Check | undefined;
  private readonly search: Collector<Owner>;
  private readonly owner: Owner;
  private readonly check: Check;
  /** The detector's number in the filter. */
  private readonly slot: number;
  private readonly seek: ((view: View, from: number, limit: number) => number) | undefined;

  constructor(search: Collector<Owner>, { check, trigger }: Detector, owner: Owner, slot = -1) {
    this.search = search;
    this.owner = owner;
    this.check = check;
    this.slot = slot;
    this.seek = "seek" in trigger ? trigger.seek : undefined;
  }

  add(start: number, end: number, type: string): void {
    this.search.add(start, end, type, this.owner);
  }

  /** A shape may begin with a space, but its match never does, so the word before it need not wait. */
  get holdsFrom(): number {
    const atShape = this.seek === undefined && this.continuation === undefined;
    return atShape && this.search.view.bytes[this.cursor] === SPACE ? this.cursor + 1 : this.cursor;
  }

  continueWith(check: Check): void {
    this.continuation = check;
  }

  /**
   * Decides the anchors from `from` to `limit`, in order. Returns false if it had to stop at one that
   * needs more text. `filter` is given if it has anchors for this lane.
   */
  advance(from: number, limit: number, filter: Filter | undefined): boolean {
    if (this.cursor < from) this.cursor = from;
    if (this.continuation !== undefined && !this.decide(this.cursor, this.continuation)) return false;
    if (this.seek !== undefined) {
      while (this.cursor < limit) {
        const anchor = this.seek(this.search.view, this.cursor, limit);
        if (anchor >= limit) break;
        if (!this.decide(anchor, this.check)) return false;
      }
    } else if (filter !== undefined) {
      const count = filter.counts[this.slot]!;
      const anchors = filter.anchors[this.slot]!;
      for (let index = 0; index < count; index++) {
        const anchor = anchors[index]!;
        if (anchor >= limit) break;
        if (anchor >= this.cursor && !this.decide(anchor, this.check)) return false;
      }
    }
    if (this.cursor < limit) this.cursor = limit;
    return true;
  }

  private decide(anchor: number, firstCheck: Check): boolean {
    const { view, spans } = this.search;
    this.cursor = anchor;
    for (let check: Check | undefined = firstCheck; check !== undefined; check = this.continuation) {
      const waiting = this.continuation;
      const decided = spans.length;
      this.continuation = undefined;
      view.reachedEnd = false;
      const next = check(view, this.cursor, this);
      if (view.reachedEnd && !view.complete) {
        while (spans.length > decided) spans.pop();
        this.continuation = waiting;
        return false;
      }
      this.cursor = next;
    }
    return true;
  }
}
