import { ANY, type ByteClass, byteClass, TO_LOWER } from "./bytes.ts";
import type { View } from "./view.ts";

/** A match may start this far before its anchor, but never before a `WORD_BREAK`. */
export const REACH_BACK = 72;
export const WORD_BREAK = byteClass(/[\t\n\r ,;"<>{}\x9f]/);
/** Of those, this many may be in a script without spaces, if the detector says so. */
export const UNSPACED_REACH_BACK = 12;

export interface Matches {
  add(start: number, end: number, type: string): void;
  /** Has `check` called at the position returned, to follow a match that is too long to hold. */
  continueWith(check: Check): void;
}

/**
 * Decides exactly what is at `anchor`, and returns the next position worth asking about. It must be
 * right at any position, keep no state, and read a bounded distance, through `view`.
 */
export type Check = (view: View, anchor: number, matches: Matches) => number;

/** The bytes around an anchor: from two before it to five after it. Missing ones can be anything. */
export type Shape = readonly ByteClass[];

/** Shapes of one group share bits in the filter, so they should be rare in the same way. */
export const SHAPE_GROUPS = ["number", "mixed", "word", "prefix", "mark"] as const;
export type ShapeGroup = (typeof SHAPE_GROUPS)[number];

export interface Detector {
  readonly check: Check;
  /** The filter proposes every anchor that has one of these shapes. */
  readonly trigger:
    | { readonly group: ShapeGroup; readonly shapes: readonly Shape[] }
    /** For what shapes cannot describe: gives the first anchor from `from`, or at least `limit`. */
    | { readonly seek: (view: View, from: number, limit: number) => number };
  readonly reachesBackIntoUnspaced?: boolean;
}

const singleBytes: ByteClass[] = [];
const eitherCases: ByteClass[] = [];

export function exactly(char: string): ByteClass {
  const code = char.charCodeAt(0);
  singleBytes[code] ??= TO_LOWER.map((_, byte) => Number(byte === code));
  return singleBytes[code];
}

export function eitherCase(char: string): ByteClass {
  const lower = TO_LOWER[char.charCodeAt(0)]!;
  eitherCases[lower] ??= TO_LOWER.map((folded) => Number(folded === lower));
  return eitherCases[lower];
}

/** The shape with `before` just ahead of the anchor and `parts` from the anchor on. */
export function shape(before: ByteClass, ...parts: readonly (ByteClass | string)[]): Shape {
  return [ANY, before, ...parts.flatMap((part) => (typeof part === "string" ? [...part].map(exactly) : [part]))];
}

/** Reports a match, and if it stopped only because it is `max` long, the rest of it in pieces. */
export function addRun(view: View, start: number, end: number, run: Run, matches: Matches): number {
  matches.add(start, end, run.type);
  if (end - start >= run.max) {
    matches.continueWith((_, next) => {
      const nextEnd = view.runEnd(next, run.members, run.max);
      return nextEnd > next ? addRun(view, next, nextEnd, run, matches) : next;
    });
  }
  return end;
}

export interface Run {
  readonly type: string;
  readonly members: ByteClass;
  readonly max: number;
}
