import type { Direction, Finding } from "../../core/finding.ts";
import type { Detector } from "../search/detector.ts";
import { SearchPlan } from "../search/plan.ts";
import { SearchPool } from "../search/search.ts";
import { Pass, type StackOptions, type Step } from "./pass.ts";
import { sortIfNeeded } from "./ranges.ts";
import { Redaction } from "./redaction.ts";
import { byPosition, mergeOverlaps, type Rule } from "./rule.ts";
import { appliesTo, type PassContext, type SpanScanner, type StackScanner } from "./scanner.ts";

/** Personal data and secrets, or only the latter. */
export type Sought = "both" | "secrets";

/** The scanners of a policy, in order. Each use of them is prepared when first needed. */
export class Stack {
  private readonly scanners: readonly StackScanner[];
  private readonly options: StackOptions;
  private readonly steps: Partial<Record<Direction, Step[]>> = {};
  private readonly finders: Partial<Record<Sought, SearchPool<Rule>>> = {};

  constructor(scanners: readonly StackScanner[], options: StackOptions) {
    this.scanners = scanners;
    this.options = options;
  }

  open(context: PassContext, keepFindings: boolean): Pass {
    const steps = this.steps[context.direction] ?? stepsFor(this.scanners, context.direction);
    this.steps[context.direction] = steps;
    return new Pass(steps, this.options, context, keepFindings);
  }

  /** Personal data and secrets, with nothing rewritten or remembered. */
  find(text: string, sought: Sought = "both"): Finding[] {
    this.finders[sought] ??= new SearchPool(new SearchPlan(detectorsOf(this.scanners, sought)));
    const found = this.finders[sought].findAll(text);
    if (found.length === 0) return [];
    const spans = found.filter(({ owner, type, start, end }) => !owner.ignores?.(type, text.slice(start, end)));
    return mergeOverlaps(sortIfNeeded(spans, byPosition)).map(({ owner, type, start, end }) => ({
      kind: owner.kind,
      type,
      start,
      end,
    }));
  }
}

function detectorsOf(scanners: readonly StackScanner[], sought: Sought): (readonly [Detector, Rule])[] {
  return scanners
    .flatMap((scanner) => ("finders" in scanner ? scanner.finders : []))
    .filter(
      (entry): entry is [Detector, Rule] =>
        entry[1].kind === "secret" || (entry[1].kind === "pii" && sought === "both"),
    );
}

/** Input scanners run in list order, and output scanners in reverse. */
function stepsFor(scanners: readonly StackScanner[], direction: Direction): Step[] {
  const isOutput = direction === "output";
  const groups: (Step | SpanScanner[])[] = [];
  for (const scanner of scanners) {
    const last = groups.at(-1);
    if (!("finders" in scanner)) {
      if (appliesTo(scanner, direction)) groups.push({ ids: [scanner.id], open: scanner.open });
    } else if (appliesTo(scanner, direction) || (isOutput && scanner.restores)) {
      if (!Array.isArray(last)) groups.push([scanner]);
      else if (isOutput) last.unshift(scanner);
      else last.push(scanner);
    }
  }
  // Restoring is the last thing that a span scanner does, so that none masks a restored value again.
  const first = groups.find(Array.isArray);
  const steps = groups.map((group) =>
    Array.isArray(group) ? new Redaction(group, direction, group === first) : group,
  );
  return isOutput ? steps.reverse() : steps;
}
