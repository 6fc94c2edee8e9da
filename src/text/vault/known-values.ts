import type { Rule } from "../scanners/rule.ts";
import { LETTER_OR_DIGIT } from "../search/bytes.ts";
import type { Detector } from "../search/detector.ts";
import type { Collector } from "../search/lane.ts";
import { type Accept, LiteralSet } from "../search/literal-set.ts";

interface Known {
  readonly type: string;
  readonly rule: Rule;
  /** The text it was first seen in, and where it ended. Earlier text is never changed by later text. */
  readonly text: number;
  readonly since: number;
}

export interface SavedValue extends Pick<Known, "type" | "rule"> {
  readonly value: string;
}

const SHORTEST = 4;
/** Longer values are key blocks and the like, which show what they are wherever they stand. */
const LONGEST = 2048;
/** A shorter value counts only as a whole word. One that is restored may come back stuck to anything. */
const SHORTEST_INSIDE_WORD = { "one-way": 8, "round-trip": 6, block: 0 };

/** The values that a run has masked, so that they are masked again without the context that revealed them. */
export class KnownValues {
  private values: Map<string, Known> | undefined;
  private literals: LiteralSet<Known> | undefined;
  private texts = 0;

  get size(): number {
    return this.values?.size ?? 0;
  }

  /** A number for each text that is scanned. */
  nextText(): number {
    return this.texts++;
  }

  has(value: string): boolean {
    return this.values?.has(value) === true;
  }

  typeOf(value: string): string | undefined {
    return this.values?.get(value)?.type;
  }

  add(value: string, known: Known): void {
    if (value.length > LONGEST) return;
    this.values ??= new Map();
    this.values.set(value, known);
    this.literals ??= new LiteralSet();
    this.literals.add(value, known, SHORTEST);
  }

  export(): SavedValue[] {
    return [...(this.values ?? [])].map(([value, { type, rule }]) => ({
      value,
      type,
      rule: { ...rule, ignores: undefined },
    }));
  }

  /** Keeps the newest `count`, and of those none that detectors would find anywhere. */
  shrinkTo(count: number): void {
    const all = count > 0 ? [...(this.values ?? [])] : [];
    const kept = all.filter(([, { type }]) => type !== "EMAIL" && type !== "IP_ADDRESS");
    this.values = this.literals = undefined;
    for (const [value, known] of kept.slice(Math.max(kept.length - count, 0))) this.add(value, known);
  }

  /** Finds, in the text of that number, the values that belong to these scanners. */
  detector(text: number, scanners: ReadonlySet<string>, collector: Collector<Rule>): Detector {
    const accept: Accept<Known> = (view, start, { length, value }) => {
      if (!scanners.has(value.rule.scanner)) return false;
      if (value.text === text && view.offsets.startOf(start) < value.since) return false;
      return (
        length >= SHORTEST_INSIDE_WORD[value.rule.action] ||
        !(view.is(start - 1, LETTER_OR_DIGIT) || view.is(start + length, LETTER_OR_DIGIT))
      );
    };
    return {
      trigger: { seek: (view, from, limit) => this.literals?.seek(view, from, limit) ?? limit },
      check: (view, anchor) => {
        const found = this.literals?.longestAt(view, anchor, accept);
        if (found === undefined) return anchor + 1;
        collector.add(anchor, anchor + found.length, found.value.type, found.value.rule);
        return anchor + found.length;
      },
    };
  }
}
