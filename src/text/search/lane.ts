import { type Check, type Detector, type Matches, SHAPE_GROUPS } from "./detector.ts";
import { anchorCounts, anchors } from "./filter.ts";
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
  private readonly group: number;
  private readonly seek: ((view: View, from: number, limit: number) => number) | undefined;

  constructor(search: Collector<Owner>, { check, trigger }: Detector, owner: Owner) {
    this.search = search;
    this.owner = owner;
    this.check = check;
    this.group = "group" in trigger ? SHAPE_GROUPS.indexOf(trigger.group) : -1;
    this.seek = "seek" in trigger ? trigger.seek : undefined;
  }

  add(start: number, end: number, type: string): void {
    this.search.add(start, end, type, this.owner);
  }

  continueWith(check: Check): void {
    this.continuation = check;
  }

  /** Decides the anchors before `limit`, in order, and stops at one that needs more text. */
  advance(limit: number): void {
    if (this.continuation !== undefined && !this.decide(this.cursor, this.continuation)) return;
    if (this.seek !== undefined) {
      while (this.cursor < limit) {
        const anchor = this.seek(this.search.view, this.cursor, limit);
        if (anchor >= limit) break;
        if (!this.decide(anchor, this.check)) return;
      }
    } else {
      const count = anchorCounts[this.group]!;
      for (let index = 0; index < count; index++) {
        const anchor = anchors[this.group]![index]!;
        if (anchor >= limit) break;
        if (anchor >= this.cursor && !this.decide(anchor, this.check)) return;
      }
    }
    if (this.cursor < limit) this.cursor = limit;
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
