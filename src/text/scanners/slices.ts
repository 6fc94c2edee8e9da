import { setImmediate } from "node:timers";
import { unitOf } from "../search/units.ts";
import type { Range } from "./ranges.ts";

/** Up to this many characters are worked on without a pause. The most awkward text takes about 25 ms for them. */
export const LONG_TEXT = 131_072;
const SLICE_LENGTH = 32_768;
const PAUSE_EVERY_MS = 10;
const SEPARATORS = ' \n,"';
const LONGEST_WORD = 512;

/** Lets the event loop serve others. */
export function pause(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

export function endsInHalfPair(text: string, end: number): boolean {
  return end > 0 && (unitOf(text, end - 1) & 0xfc00) === 0xd800;
}

/** Hands each item to `work`, with a pause now and then and at the end. */
export async function inTurns<Item>(items: Iterable<Item>, work: (item: Item) => void): Promise<void> {
  let pausedAt = performance.now();
  for (const item of items) {
    if (performance.now() - pausedAt >= PAUSE_EVERY_MS) {
      await pause();
      pausedAt = performance.now();
    }
    work(item);
  }
  await pause();
}

/** As `inTurns`, for the slices of a text. */
export function inSlices(text: string, work: (slice: string) => void): Promise<void> {
  return inTurns(rangesOf(text), ({ start, end }) => work(text.slice(start, end)));
}

/** Cuts between words where it can. */
export function* rangesOf(text: string, length = SLICE_LENGTH): Generator<Range> {
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = cutBefore(text, start + length);
    yield { start, end };
  }
}

/** The first read of a text that was joined from pieces copies all of it. This gives that a turn of its own. */
export async function flattened(text: string): Promise<string> {
  text.indexOf("\0", text.length - 1);
  await pause();
  return text;
}

export function cutBefore(text: string, limit: number): number {
  if (limit >= text.length) return text.length;
  for (let end = limit; end > limit - LONGEST_WORD; end--) if (SEPARATORS.includes(text[end - 1]!)) return end;
  return endsInHalfPair(text, limit) ? limit - 1 : limit;
}
