import type { Direction } from "../../core/finding.ts";
import { DecodedText } from "../search/decoded-text.ts";
import type { Detector } from "../search/detector.ts";
import { SearchPlan } from "../search/plan.ts";
import { BLOCK_LENGTH, type Search, SearchPool } from "../search/search.ts";
import { linkDetector } from "../vault/link-detector.ts";
import { placeholderDetector } from "../vault/placeholder.ts";
import { modelStage } from "./model-stage.ts";
import { Pattern } from "./pattern.ts";
import { PatternSearch } from "./pattern-search.ts";
import { sortIfNeeded } from "./ranges.ts";
import type { StageLog } from "./report.ts";
import { CONTEXT, Rewriter } from "./rewriter.ts";
import { byPosition, type Rule, type RuleSpan } from "./rule.ts";
import { appliesTo, type PassContext, type SpanScanner, type Stage } from "./scanner.ts";

/** Span scanners that stand together in the stack, prepared for one direction. */
export class Redaction {
  readonly ids: readonly string[];
  readonly active: ReadonlySet<string>;
  readonly patterns: (readonly [Pattern, Rule])[] = [];
  readonly pool: SearchPool<Rule>;
  readonly restores: boolean;
  private readonly model: SpanScanner["model"];

  /** `first` is whether these come first in the list of scanners: first on input, and last on output. */
  constructor(scanners: readonly SpanScanner[], direction: Direction, first: boolean) {
    const active = scanners.filter((scanner) => appliesTo(scanner, direction));
    const detectors: (readonly [Detector, Rule])[] = [];
    for (const [finder, rule] of active.flatMap(({ finders }) => finders)) {
      if (finder instanceof Pattern) this.patterns.push([finder, rule]);
      else detectors.push([finder, rule]);
    }
    detectors.push([linkDetector, CONTEXT]);
    // Built-in detectors pass placeholders by themselves, but a user's word or pattern may match one.
    const hasUserRules = active.some(({ id }) => id !== "pii" && id !== "secrets");
    if (direction === "output" || !first || hasUserRules) detectors.push([placeholderDetector, CONTEXT]);
    this.ids = scanners.map(({ id }) => id);
    this.active = new Set(active.map(({ id }) => id));
    this.pool = new SearchPool(new SearchPlan(detectors));
    this.model = active.find(({ model }) => model !== undefined)?.model;
    this.restores = direction === "output" && first;
  }

  open(context: PassContext, log: StageLog): Stage {
    if (this.model === undefined) return new RedactionStage(this, context, log);
    const [model, owner] = this.model;
    return modelStage(model, (text, found) => {
      const spans = found.map(({ type, start, end }) => ({ type, start, end, owner }));
      return new RedactionStage(this, context, log).end(text, spans);
    });
  }
}

/** Collects spans from every source, and hands them to the rewriter once nothing can come before them. */
class RedactionStage implements Stage {
  private readonly redaction: Redaction;
  private readonly context: PassContext;
  private readonly rewriter: Rewriter;
  private readonly search: Search<Rule>;
  /** A pattern may be meant for the text as written or as decoded, so it runs on both. */
  private readonly patterns: PatternSearch[] = [];
  /** Patterns are slow, so they get the text only when some of it could be released. */
  private unsearched = "";
  private readonly textNumber: number;
  /** Spans that have been through `admit`, and wait for the known values before them. */
  private readonly admitted: RuleSpan[] = [];

  constructor(redaction: Redaction, context: PassContext, log: StageLog) {
    this.redaction = redaction;
    this.context = context;
    this.rewriter = new Rewriter(context, log, redaction.restores);
    this.search = redaction.pool.take();
    for (const [pattern, rule] of redaction.patterns) {
      for (const decoded of [undefined, new DecodedText()])
        this.patterns.push(new PatternSearch(pattern, rule, decoded, context.streamed));
    }
    this.textNumber = context.vault.known.nextText();
  }

  push(chunk: string): string {
    return this.feed(chunk, false);
  }

  end(chunk: string, foundElsewhere?: readonly RuleSpan[]): string {
    if (foundElsewhere !== undefined) for (const span of foundElsewhere) this.search.spans.push(span);
    const text = this.feed(chunk, true);
    this.redaction.pool.giveBack(this.search);
    return text;
  }

  private feed(chunk: string, last: boolean): string {
    this.rewriter.hold(chunk);
    if (this.patterns.length > 0) this.unsearched += chunk;
    if (chunk.length <= BLOCK_LENGTH) return this.search.push(chunk, last) ? this.settle(last) : "";
    let released = "";
    for (let start = 0; start < chunk.length; start += BLOCK_LENGTH) {
      const end = start + BLOCK_LENGTH;
      if (this.search.push(chunk.slice(start, end), last && end >= chunk.length)) released += this.settle(last);
    }
    return released;
  }

  private settle(last: boolean): string {
    const { search, rewriter, admitted } = this;
    const { spans } = search;
    let settled = this.patterns.length === 0 ? search.settled : this.searchPatterns(last);

    const ready = takeBefore(spans, settled);
    const undecided = spans.length;
    for (const span of ready) this.admit(span);
    this.startFollowing();
    search.follow(settled);
    while (spans.length > undecided) admitted.push(spans.pop()!);

    settled = Math.min(settled, search.settled);
    for (const span of takeBefore(admitted, settled)) rewriter.add(span);
    return rewriter.release(settled);
  }

  /** Returns the offset before which every search has settled. */
  private searchPatterns(last: boolean): number {
    let { settled } = this.search;
    for (const pattern of this.patterns) {
      pattern.push(this.unsearched, last);
      settled = Math.min(settled, pattern.settled);
    }
    this.unsearched = "";
    for (const pattern of this.patterns) pattern.takeBefore(settled, this.search.spans);
    return settled;
  }

  /** Known values are sought behind the detectors, which reveal them. */
  private startFollowing(): void {
    const { search } = this;
    const { known } = this.context.vault;
    if (!search.hasFollower && known.size > 0) {
      search.setFollower(known.detector(this.textNumber, this.redaction.active, search), CONTEXT);
    }
  }

  private admit(span: RuleSpan): void {
    const { type, owner, start, end } = span;
    if (owner.ignores !== undefined || owner.remembers) {
      const value = this.rewriter.textAt(start, end);
      if (owner.ignores?.(type, value)) return;
      if (owner.remembers) this.remember(value, span);
    }
    this.admitted.push(span);
  }

  /** The search for known values first passes its start, and so does not find it in its own place. */
  private remember(value: string, { type, owner, start, end }: RuleSpan): void {
    this.startFollowing();
    this.search.followTo(start + 1);
    this.context.vault.remember(value, type, owner, this.textNumber, end);
  }
}

const NONE: readonly RuleSpan[] = [];

/** Removes the spans that start before `offset`, and returns them in order. */
function takeBefore(spans: RuleSpan[], offset: number): readonly RuleSpan[] {
  if (spans.length === 0) return NONE;
  sortIfNeeded(spans, byPosition);
  let count = spans.length;
  while (count > 0 && spans[count - 1]!.start >= offset) count--;
  return spans.splice(0, count);
}
