import { lowestBit, SPACE, UNSPACED } from "./bytes.ts";
import { type Detector, REACH_BACK, WORD_BREAK } from "./detector.ts";
import { LOOK_BEHIND } from "./folded-text.ts";
import { type Collector, Lane, type Span } from "./lane.ts";
import type { SearchPlan } from "./plan.ts";
import { View } from "./view.ts";

/** Longer texts are searched in blocks of this length, which keeps memory constant and in cache. */
export const BLOCK_LENGTH = 32_768;
/** Once this much is held, it is looked at again only when it has grown by a quarter. */
export const BACK_OFF_LENGTH = 48;
/** Text with no word breaks is searched when this much more has come. */
const UNBROKEN_STEP = 4;

/**
 * Runs detectors over a text that arrives in pieces. A whole text is the case of one piece, so
 * both give the same spans.
 */
export class Search<Owner> implements Collector<Owner> {
  readonly view = new View();
  /** Found so far, in no order. The caller takes them out. */
  readonly spans: Span<Owner>[] = [];
  /** No span is still to be found that starts before this offset. */
  settled = 0;
  private readonly plan: SearchPlan<Owner>;
  private readonly lanes: Lane<Owner>[];
  /** Runs behind the others, for a detector that depends on what they found. */
  private follower: Lane<Owner> | undefined;
  /** How far the follower has come, or would have if there were one. */
  private followed = LOOK_BEHIND;
  // A bit for each lane. Most lanes have nothing to do in a short text or a chunk, and are not touched.
  private waiting = 0;
  private used = 0;
  /** Where the filter has to start again: at the first lane that waits for one of its anchors. */
  private undecided = LOOK_BEHIND;
  /** The lanes that are not waiting have decided everything before this. */
  private limit = LOOK_BEHIND;
  /** The same for those with shapes. It may be one less. */
  private shapeLimit = LOOK_BEHIND;
  private settledPosition = LOOK_BEHIND;
  private retryLength = 0;

  constructor(plan: SearchPlan<Owner>) {
    this.plan = plan;
    this.lanes = plan.entries.map(([detector, owner], slot) => new Lane(this, detector, owner, slot));
  }

  add(start: number, end: number, type: string, owner: Owner): void {
    const { offsets } = this.view;
    this.spans.push({ start: offsets.startOf(start), end: offsets.endOf(end - 1), type, owner });
  }

  get hasFollower(): boolean {
    return this.follower !== undefined;
  }

  /** It starts where the last call of `followTo` ended. */
  setFollower(detector: Detector, owner: Owner): void {
    this.follower = new Lane(this, detector, owner);
  }

  reset(): void {
    this.view.reset();
    this.settled = this.retryLength = 0;
    this.limit = this.shapeLimit = this.followed = this.undecided = this.settledPosition = LOOK_BEHIND;
    for (; this.used !== 0; this.used &= this.used - 1) this.lanes[lowestBit(this.used)]!.cursor = LOOK_BEHIND;
    this.follower = undefined;
  }

  /** Takes at most `BLOCK_LENGTH` more code units. Returns false if nothing can have changed. */
  push(chunk: string, last: boolean): boolean {
    const { view } = this;
    if (!view.hasRoomFor(chunk.length)) this.discardSettled();
    view.append(chunk, last);
    const limit = last ? view.length : this.endOfWholeWords();
    if (!last && (limit <= this.limit || view.length < this.retryLength)) return false;
    const open = this.advanceLanes(limit);
    this.settle(last ? limit : this.earliestStart(open));
    return true;
  }

  /** Runs the follower over what is settled, as far as the offset `until`. */
  followTo(until: number): void {
    const { follower, view, settledPosition, settled } = this;
    const limit = until < settled ? view.offsets.positionOf(until, settledPosition) : settledPosition;
    follower?.advance(this.followed, limit, undefined);
    this.followed = follower?.cursor ?? Math.max(this.followed, limit);
  }

  /** As `followTo`, and unsettles what the follower has not come past. */
  follow(until: number): void {
    this.followTo(until);
    if (this.followed < this.settledPosition) this.settle(this.followed);
  }

  /** Returns the first position at which a match may still be anchored. */
  private advanceLanes(limit: number): number {
    const { view } = this;
    const { filter, seeking } = this.plan;
    // Shapes that begin with a space would all have to wait at a final one, and no match begins there.
    const shapeLimit = !view.complete && view.bytes[limit - 1] === SPACE ? limit - 1 : limit;
    const anchored = filter.run(view, this.undecided, shapeLimit);
    const { waiting } = this;
    const active = anchored | waiting | seeking;
    this.used |= active;
    this.waiting = 0;
    this.undecided = shapeLimit;
    let open = limit;
    for (let rest = active; rest !== 0; rest &= rest - 1) {
      const slot = lowestBit(rest);
      const lane = this.lanes[slot]!;
      const from = (waiting >> slot) & 1 ? lane.cursor : this.shapeLimit;
      const seeks = (seeking >> slot) & 1;
      if (lane.advance(from, seeks ? limit : shapeLimit, (anchored >> slot) & 1 ? filter : undefined)) continue;
      this.waiting |= 1 << slot;
      if (!seeks) this.undecided = Math.min(this.undecided, lane.cursor);
      open = Math.min(open, lane.holdsFrom);
    }
    this.limit = limit;
    this.shapeLimit = shapeLimit;
    return open;
  }

  private settle(position: number): void {
    const { view } = this;
    const held = view.length - position;
    this.settledPosition = position;
    this.settled = view.offsets.startOf(view.complete ? view.length : position);
    this.retryLength = held > BACK_OFF_LENGTH ? view.length + (held >> 2) : 0;
  }

  /** Anchors in an unfinished word would only have to wait, unless it is too long to wait for. */
  private endOfWholeWords(): number {
    const { bytes, length } = this.view;
    const start = this.earliestStart(length);
    if (WORD_BREAK[bytes[start - 1]!] === 1) return start;
    return length - this.limit >= UNBROKEN_STEP ? length : this.limit;
  }

  /** The earliest that a match can start, if its anchor is at `anchor` or later. */
  private earliestStart(anchor: number): number {
    const { bytes } = this.view;
    let unspaced = this.plan.unspacedReach;
    let position = anchor;
    while (position > anchor - REACH_BACK && WORD_BREAK[bytes[position - 1]!] !== 1) {
      if (UNSPACED[bytes[position - 1]!] === 1 && unspaced-- === 0) break;
      position--;
    }
    return position;
  }

  private discardSettled(): void {
    const distance = this.view.discardBefore(this.settledPosition);
    for (const lane of this.lanes) lane.cursor = Math.max(lane.cursor - distance, 0);
    this.undecided -= distance;
    if (this.follower) this.follower.cursor -= distance;
    this.followed -= distance;
    this.limit -= distance;
    this.shapeLimit -= distance;
    this.settledPosition -= distance;
    this.retryLength -= distance;
  }
}

/** Lends out a search for a plan, and keeps one between uses, since a new one costs more than a short text. */
export class SearchPool<Owner> {
  private readonly plan: SearchPlan<Owner>;
  private idle: Search<Owner> | undefined;

  constructor(plan: SearchPlan<Owner>) {
    this.plan = plan;
  }

  take(): Search<Owner> {
    const search = this.idle ?? new Search(this.plan);
    this.idle = undefined;
    return search;
  }

  /** Only for a search that has reached the end of its text. */
  giveBack(search: Search<Owner>): void {
    search.reset();
    this.idle = search;
  }

  /** Every span in a whole text, in no order. */
  findAll(text: string): Span<Owner>[] {
    const search = this.take();
    let start = 0;
    for (; start + BLOCK_LENGTH < text.length; start += BLOCK_LENGTH) {
      search.push(text.slice(start, start + BLOCK_LENGTH), false);
    }
    search.push(text.slice(start), true);
    const spans = search.spans.length === 0 ? [] : search.spans.splice(0);
    this.giveBack(search);
    return spans;
  }
}
