import { LINK, LINK_REST } from "../vault/link-detector.ts";
import { parsePlaceholder } from "../vault/placeholder.ts";
import type { Entry } from "../vault/vault.ts";
import type { StageLog } from "./report.ts";
import { mergeOverlaps, type Rule, type RuleSpan } from "./rule.ts";
import type { PassContext } from "./scanner.ts";

/** Owns the spans that are no findings but bear on restoring: links and placeholders. */
export const CONTEXT: Rule = { scanner: "", kind: "custom", action: "one-way", risk: 0, rank: 0, remembers: false };

/** Overlaps can chain without end. A longer chain is masked in several parts. */
const LONGEST_CLUSTER = 32_768;
const UNKNOWN_PLACEHOLDER_RISK = 0.2;

interface Range {
  readonly start: number;
  readonly end: number;
}

interface Replacement extends Range {
  readonly text: string;
}

interface Placeholder extends Range {
  readonly entry: Entry;
}

const overlaps = (a: Range, b: Range): boolean => a.start < b.end && b.start < a.end;
const contains = (outer: Range, inner: Range): boolean => outer.start <= inner.start && inner.end <= outer.end;

/** The one place where text is changed: values become placeholders, and placeholders values. */
export class Rewriter {
  private readonly context: PassContext;
  private readonly log: StageLog;
  private readonly restores: boolean;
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
  }

  hold(chunk: string): void {
    this.held += chunk;
  }

  textAt(start: number, end: number): string {
    return this.held.slice(start - this.heldStart, end - this.heldStart);
  }

  /** Takes spans in order of their start. */
  add(span: RuleSpan): void {
    const { owner, type, start, end } = span;
    if (owner.action === "block") {
      this.log.found(owner.scanner, { kind: owner.kind, type, start, end }, owner.risk);
      this.log.block(owner.scanner, `it found ${type}`);
      return;
    }
    const first = this.cluster[0];
    if (first !== undefined && (start >= this.clusterEnd || start - first.start > LONGEST_CLUSTER))
      this.decideCluster();
    if (end <= this.position) return;
    span.start = Math.max(start, this.position);
    this.cluster.push(span);
    this.clusterEnd = Math.max(this.clusterEnd, end);
  }

  /** Returns the rewritten text that can go, given that no span is still to start before `settled`. */
  release(settled: number): string {
    if (this.cluster.length > 0 && this.clusterEnd <= settled) this.decideCluster();
    let end = Math.min(this.cluster[0]?.start ?? settled, this.heldStart + this.held.length) - this.heldStart;
    if (end > 0 && end < this.held.length && (this.held.charCodeAt(end - 1) & 0xfc00) === 0xd800) end--;
    const from = this.position - this.heldStart;
    const to = Math.max(end, from);
    const released = this.output + this.held.slice(from, to);
    this.output = "";
    this.held = this.held.slice(to);
    this.position = this.heldStart += to;
    return released;
  }

  private decideCluster(): void {
    const { cluster } = this;
    this.cluster = [];
    const context = cluster.filter(({ owner }) => owner === CONTEXT);
    if (context.length === 0) {
      for (const span of mergeOverlaps(cluster)) this.apply(this.mask(span));
      return;
    }
    const links = context.filter(({ type }) => type === LINK || type === LINK_REST);
    const placeholders = context.filter((span) => !links.includes(span)).flatMap((span) => this.resolve(span) ?? []);
    // The digits of a placeholder can look like anything, and are nothing.
    const values = cluster.filter(
      (span) => span.owner !== CONTEXT && !placeholders.some((known) => contains(known, span)),
    );
    const masks = mergeOverlaps(values).map((span) => this.mask(span));
    const intact = placeholders.filter((placeholder) => !masks.some((mask) => overlaps(mask, placeholder)));
    if (this.context.direction === "input") for (const link of links) this.rememberLink(link, masks);
    const restorations = this.restores ? this.restore(intact, links, masks.length === 0) : [];
    for (const replacement of [...masks, ...restorations].sort((a, b) => a.start - b.start)) this.apply(replacement);
  }

  private mask({ start, end, type, owner }: RuleSpan): Replacement {
    const restorable = owner.action === "round-trip" && this.context.direction === "input";
    const text = this.context.vault.mask(this.textAt(start, end), owner.label ?? type, owner.scanner, restorable);
    this.log.found(owner.scanner, { kind: owner.kind, type, start, end }, owner.risk).redacted++;
    return { start, end, text };
  }

  /** The placeholder at a span, if this run made it. */
  private resolve({ start, end }: Range): Placeholder | undefined {
    const text = this.textAt(start, end);
    const written = parsePlaceholder(text);
    if (written === undefined) return undefined;
    const entry = this.context.vault.find(written);
    if (entry === undefined) {
      if (this.restores && written.bracketed && written.label !== "") {
        this.log.found("pii", { kind: "pii", type: "UNKNOWN_PLACEHOLDER", start, end }, UNKNOWN_PLACEHOLDER_RISK);
      }
      return undefined;
    }
    if (written.bracketed) return { start, end, entry };
    // Leaves alone what is stuck to its start, such as the underscore that opens italics.
    const label = new RegExp(`${entry.label.replaceAll("_", "\\\\?_")}\\\\?_[\\da-f]+$`, "i");
    return { start: start + Math.max(text.search(label), 0), end, entry };
  }

  private restore(placeholders: readonly Placeholder[], links: readonly RuleSpan[], unmasked: boolean): Replacement[] {
    const [link] = links;
    if (placeholders.length === 0) return [];
    const whole = links.length === 1 && link?.type === LINK ? link : undefined;
    const text = whole === undefined ? "" : this.textAt(whole.start, whole.end);
    const { links: memory } = this.context.vault;
    const recalled = whole !== undefined && unmasked ? memory.recall(text) : undefined;
    if (whole !== undefined && recalled !== undefined && placeholders.every((each) => contains(whole, each))) {
      for (const { entry } of placeholders) this.log.report(entry.scanner).restored++;
      return [{ start: whole.start, end: whole.start + recalled.length, text: this.encode(recalled.original) }];
    }
    const trusted = link === undefined || (whole !== undefined && memory.hasTrustedHost(text));
    return placeholders
      .filter((each) => each.entry.restorable && (trusted || (whole !== undefined && this.isWholeHost(each, whole))))
      .map(({ start, end, entry }) => {
        this.log.report(entry.scanner).restored++;
        return { start, end, text: this.encode(entry.value) };
      });
  }

  /** An address that is itself the host tells that host nothing. */
  private isWholeHost({ start, end, entry }: Placeholder, link: Range): boolean {
    if (entry.label !== "IP_ADDRESS" || start < link.start) return false;
    return (
      /^[a-z]*:\/\/\[?$/i.test(this.textAt(link.start, start)) &&
      /^(?:\]?[:/?#]|[\].,;)]*$)/.test(this.textAt(end, Math.max(end, link.end)))
    );
  }

  private encode(value: string): string {
    return this.context.encode?.(value) ?? value;
  }

  private rememberLink(link: RuleSpan, masks: readonly Replacement[]): void {
    const inside = masks.filter((mask) => contains(link, mask));
    const original = this.textAt(link.start, link.end);
    if (link.type !== LINK || inside.length === 0) return;
    let redacted = "";
    let position = link.start;
    for (const { start, end, text } of inside) {
      redacted += this.textAt(position, start) + text;
      position = end;
    }
    // A secret in the address of a database is no link to follow.
    if (/^(?!https?:)[a-z]+:/i.test(original) && masks.some(({ text }) => text.startsWith("[SECRET_"))) return;
    this.context.vault.links.remember(redacted + this.textAt(position, link.end), original);
  }

  private apply({ start, end, text }: Replacement): void {
    if (start < this.position) return;
    this.output += this.textAt(this.position, start) + text;
    this.position = end;
    this.log.replaced(start, end, text.length);
  }
}
