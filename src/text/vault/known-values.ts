import type { Rule } from "../scanners/rule.ts";
import { LETTER_OR_DIGIT } from "../search/bytes.ts";
import type { Detector } from "../search/detector.ts";
import type { Collector } from "../search/lane.ts";
import { type Accept, LiteralSet } from "../search/literal-set.ts";

export interface SavedValue {
  readonly value: string;
  readonly type: string;
  readonly rule: Rule;
}

export interface Known extends SavedValue {
  /** The text it was first seen in, and where it ended. Earlier text is never changed by later text. */
  readonly text: number;
  readonly since: number;
}

const SHORTEST = 4;
/** Longer values are key blocks and the like, which show what they are wherever they stand. */
export const LONGEST_KNOWN = 2048;
/** A shorter value counts only as a whole word. One that is restored may come back stuck to anything. */
const SHORTEST_INSIDE_WORD = { "one-way": 8, "round-trip": 6, block: 0 };

/** The values that a run has masked, so that they are masked again without the context that revealed them. */
export class KnownValues {
  private values: Known[] = [];
  private literals: LiteralSet<Known> | undefined;
  private texts = 0;

  get size(): number {
    return this.values.length;
  }

  /** A number for each text that is scanned. */
  nextText(): number {
    return this.texts++;
  }

  add(known: Known): void {
    this.values.push(known);
    this.literals ??= new LiteralSet();
    this.literals.add(known.value, known, SHORTEST);
  }

  export(): SavedValue[] {
    return this.values.map(({ value, type, rule }) => ({ value, type, rule: { ...rule, ignores: undefined } }));
  }

  /** Forgets all. Returns the newest `count`, and of those none that detectors would find anywhere. */
  clear(count: number): Known[] {
    const kept = count === 0 ? [] : this.values.filter(({ type }) => type !== "EMAIL" && type !== "IP_ADDRESS");
    this.values = [];
    this.literals = undefined;
    return kept.slice(-count);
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
