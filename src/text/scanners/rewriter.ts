import { LINK, LINK_REST } from "../vault/link-detector.ts";
import { type Mask, type Placeholder, Restorer } from "../vault/restorer.ts";
import { JsonPosition } from "./json-position.ts";
import { byStart, contains, overlaps, type Range, type Replacement, sortIfNeeded } from "./ranges.ts";
import type { StageLog } from "./report.ts";
import { mergeOverlaps, type Rule, type RuleSpan } from "./rule.ts";
import type { PassContext } from "./scanner.ts";
import { endsInHalfPair } from "./slices.ts";

/** Owns the spans that are no findings but bear on restoring: links and placeholders. */
export const CONTEXT: Rule = { scanner: "", kind: "custom", action: "one-way", risk: 0, rank: 0, remembers: false };

const isValue = ({ owner }: RuleSpan): boolean => owner !== CONTEXT;
const blocks = ({ owner }: RuleSpan): boolean => owner.action === "block";

/** Overlaps can chain without end. A longer chain is masked in several parts. */
const LONGEST_CLUSTER = 32_768;

/** The one place where text is changed: values become placeholders, and placeholders values. */
export class Rewriter {
  private readonly context: PassContext;
  private readonly log: StageLog;
  private readonly restores: boolean;
  private readonly json: JsonPosition | undefined;
  /** How far `json` has read. */
  private jsonOffset = 0;
  /** The text from the offset `heldStart` on. Up to `position` it has gone into `output`. */
  private held = "";
  private heldStart = 0;
  private position = 0;
  private output = "";
  /** Spans that overlap each other, and so are decided together. */
  private cluster: RuleSpan[] = [];
  private clusterEnd = 0;

  constructor(context: PassContext, log: StageLog, restores: boolean) {
    this.context = context;
    this.log = log;
    this.restores = restores;
    this.json = context.json ? new JsonPosition() : undefined;
  }

  hold(chunk: string): void {
    this.held += chunk;
  }

  textAt(start: number, end: number): string {
    return this.held.slice(start - this.heldStart, end - this.heldStart);
  }

  /** Takes spans in order of their start. */
  add(span: RuleSpan): void {
    const { start, end } = span;
    const first = this.cluster[0];
    if (first !== undefined && (start >= this.clusterEnd || start - first.start > LONGEST_CLUSTER))
      this.decideCluster();
    if (end <= this.position) return;
    span.start = Math.max(start, this.position);
    // Most stand alone, and `push` would make room for sixteen more.
    if (this.cluster.length === 0) this.cluster = [span];
    else this.cluster.push(span);
    this.clusterEnd = Math.max(this.clusterEnd, end);
  }

  /** Returns the rewritten text that can go, given that no span is still to start before `settled`. */
  release(settled: number): string {
    if (this.cluster.length > 0 && this.clusterEnd <= settled) this.decideCluster();
    const { held } = this;
    const { length } = held;
    let end = Math.min((this.cluster.length > 0 ? this.cluster[0]!.start : settled) - this.heldStart, length);
    if (end < length && endsInHalfPair(held, end)) end--;
    const from = this.position - this.heldStart;
    const to = Math.max(end, from);
    const released = this.output === "" ? held.slice(from, to) : this.output + held.slice(from, to);
    this.output = "";
    this.followJson(this.heldStart + to);
    this.held = to === length ? "" : held.slice(to);
    this.position = this.heldStart += to;
    return released;
  }

  private decideCluster(): void {
    const { cluster } = this;
    this.cluster = [];
    if (cluster.every(isValue)) for (const mask of this.decideValues(cluster)) this.apply(mask);
    else this.decideInContext(cluster);
  }

  private decideInContext(cluster: readonly RuleSpan[]): void {
    const restorer = new Restorer(this.context, this.log, (start, end) => this.textAt(start, end));
    const isLink = ({ owner, type }: RuleSpan) => owner === CONTEXT && (type === LINK || type === LINK_REST);
    const links = cluster.filter(isLink);
    const placeholders: Placeholder[] = [];
    for (const span of cluster) {
      const placeholder = span.owner === CONTEXT && !isLink(span) && restorer.resolve(span, this.restores);
      if (placeholder) placeholders.push(placeholder);
    }
    // The label and digits of a placeholder can look like anything, and are nothing.
    const values = cluster.filter((span) => isValue(span) && !placeholders.some((known) => contains(known, span)));
    const masks = this.decideValues(values);
    const intact = placeholders.filter((placeholder) => !masks.some((mask) => overlaps(mask, placeholder)));
    if (this.context.direction === "input") for (const link of links) restorer.rememberLink(link, masks);
    const restored = this.restores && intact.length > 0 ? restorer.restore(intact, links, masks.length === 0) : [];
    for (const replacement of sortIfNeeded([...masks, ...restored], byStart)) this.apply(replacement);
  }

  private decideValues(spans: readonly RuleSpan[]): Mask[] {
    const masks: Mask[] = [];
    for (const span of spans) {
      if (!blocks(span)) continue;
      this.report(span);
      this.log.block(span.owner.scanner, `it found ${span.type}`);
    }
    for (const span of mergeOverlaps(spans.some(blocks) ? spans.filter((span) => !blocks(span)) : spans)) {
      this.report(span).redacted++;
      const { start, end } = span;
      this.followJson(start);
      this.jsonOffset = end;
      const pieces = this.json?.valuesIn(this.textAt(start, end), start);
      if (pieces === undefined) masks.push(this.maskOf(span, span, false));
      else for (const piece of pieces) masks.push(this.maskOf(span, piece, piece.isNumber));
    }
    return masks;
  }

  private maskOf(span: RuleSpan, { start, end }: Range, needsQuotes: boolean): Mask {
    const { scanner, action, label = span.type } = span.owner;
    const { vault, direction, json } = this.context;
    const origin = { scanner, restorable: action === "round-trip" && direction === "input", inJson: json };
    const placeholder = vault.mask(this.textAt(start, end), label, origin);
    return { start, end, text: needsQuotes ? `"${placeholder}"` : placeholder, span };
  }

  private report({ start, end, type, owner }: RuleSpan) {
    return this.log.found(owner.scanner, { kind: owner.kind, type, start, end }, owner.risk);
  }

  private followJson(offset: number): void {
    if (this.json === undefined || offset <= this.jsonOffset) return;
    this.json.advance(this.textAt(this.jsonOffset, offset));
    this.jsonOffset = offset;
  }

  private apply({ start, end, text }: Replacement): void {
    if (start < this.position) return;
    this.output += this.textAt(this.position, start) + text;
    this.position = end;
    this.log.replaced(start, end, text.length);
  }
}
