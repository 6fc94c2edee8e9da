import type { FindingKind } from "../../core/finding.ts";
import type { Span } from "../search/lane.ts";

type Action = "round-trip" | "one-way" | "block";

/** What a scanner wants done with the spans of one of its detectors. */
export interface Rule {
  readonly scanner: string;
  readonly kind: FindingKind;
  readonly action: Action;
  readonly risk: number;
  /** Where spans overlap, the lowest rank names the type. */
  readonly rank: number;
  /** The placeholder's label, if not the span's type. */
  readonly label?: string;
  /** Whether later occurrences of a value are masked too. */
  readonly remembers: boolean;
  readonly ignores?: (type: string, value: string) => boolean;
}

export type RuleSpan = Span<Rule>;

export function byPosition(a: RuleSpan, b: RuleSpan): number {
  return a.start - b.start || b.end - a.end || a.owner.rank - b.owner.rank;
}

/** Joins overlapping spans, which must be in order, so that no part of either is left in clear. */
export function mergeOverlaps(spans: readonly RuleSpan[]): readonly RuleSpan[] {
  if (spans.length === 1) return spans;
  const merged: RuleSpan[] = [];
  let last: RuleSpan | undefined;
  for (const span of spans) {
    if (last === undefined || span.start >= last.end) {
      last = span;
      merged.push(span);
      continue;
    }
    last.end = Math.max(last.end, span.end);
    if (outranks(span.owner, last.owner)) {
      last.type = span.type;
      last.owner = span.owner;
    }
  }
  return merged;
}

/** What holds any part of a one-way value must never be restored. */
function outranks(a: Rule, b: Rule): boolean {
  return a.action === b.action ? a.rank < b.rank : a.action === "one-way";
}
