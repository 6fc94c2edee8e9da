import { setImmediate } from "node:timers";
import { unitOf } from "../search/units.ts";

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

/** Hands a text to `work` in slices, with a pause now and then and at the end. It cuts between words where it can. */
export async function inSlices(text: string, work: (slice: string) => void): Promise<void> {
  let pausedAt = performance.now();
  for (let start = 0; start < text.length; ) {
    const end = cutBefore(text, start + SLICE_LENGTH);
    work(text.slice(start, end));
    start = end;
    if (start < text.length && performance.now() - pausedAt < PAUSE_EVERY_MS) continue;
    await pause();
    pausedAt = performance.now();
  }
}

function cutBefore(text: string, limit: number): number {
  if (limit >= text.length) return text.length;
  for (let end = limit; end > limit - LONGEST_WORD; end--) if (SEPARATORS.includes(text[end - 1]!)) return end;
  return endsInHalfPair(text, limit) ? limit - 1 : limit;
}
