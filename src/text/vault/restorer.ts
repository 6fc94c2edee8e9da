import type { Range, Replacement } from "../scanners/ranges.ts";
import { contains } from "../scanners/ranges.ts";
import type { StageLog } from "../scanners/report.ts";
import type { RuleSpan } from "../scanners/rule.ts";
import type { PassContext } from "../scanners/scanner.ts";
import { LINK } from "./link-detector.ts";
import { parsePlaceholder } from "./placeholder.ts";
import type { Entry } from "./vault.ts";

export interface Placeholder extends Range {
  readonly entry: Entry;
}

export interface Mask extends Replacement {
  readonly span: RuleSpan;
}

const UNKNOWN_PLACEHOLDER_RISK = 0.2;
const ORIGIN = /^https?:\/\/[^/?#@;]+(?=[/?#])/i;

/** Decides which placeholders are put back, and as what. */
export class Restorer {
  private readonly context: PassContext;
  private readonly log: StageLog;
  private readonly textAt: (start: number, end: number) => string;

  constructor(context: PassContext, log: StageLog, textAt: (start: number, end: number) => string) {
    this.context = context;
    this.log = log;
    this.textAt = textAt;
  }

  /** The placeholder at a span, if this run made it. */
  resolve({ start, end }: Range, reportsUnknown: boolean): Placeholder | undefined {
    const text = this.textAt(start, end);
    const written = parsePlaceholder(text);
    if (written === undefined) return undefined;
    const entry = this.context.vault.find(written);
    if (entry === undefined) {
      if (reportsUnknown && written.bracketed && written.label !== "") {
        this.log.found("pii", { kind: "pii", type: "UNKNOWN_PLACEHOLDER", start, end }, UNKNOWN_PLACEHOLDER_RISK);
      }
      return undefined;
    }
    return { start: start + (written.bracketed ? 0 : labelStart(text, entry)), end, entry };
  }

  /** `links` are those that overlap the placeholders. */
  restore(placeholders: readonly Placeholder[], links: readonly RuleSpan[], unmasked: boolean): Replacement[] {
    const link = links.length === 1 && links[0]!.type === LINK ? links[0] : undefined;
    const memory = this.context.vault.links;
    const text = link === undefined ? "" : this.textAt(link.start, link.end);
    const recalled = link !== undefined && unmasked ? memory.recall(text) : undefined;
    if (link !== undefined && recalled !== undefined && placeholders.every((each) => contains(link, each))) {
      for (const { entry } of placeholders) this.log.report(entry.scanner).restored++;
      const original = this.context.encode?.(recalled.original) ?? recalled.original;
      return [{ start: link.start, end: link.start + recalled.length, text: original }];
    }
    const trusted = links.length === 0 || (link !== undefined && memory.hasTrustedHost(text));
    return placeholders
      .filter((each) => each.entry.restorable && (trusted || (link !== undefined && this.isWholeHost(each, link))))
      .map(({ start, end, entry }) => {
        this.log.report(entry.scanner).restored++;
        return { start, end, text: this.encode(entry, links.length > 0) };
      });
  }

  /** Notes a link that has values masked in it, so that it works if the model repeats it. */
  rememberLink(link: RuleSpan, masks: readonly Mask[]): void {
    const inside = masks.filter((mask) => contains(link, mask));
    const original = this.textAt(link.start, link.end);
    const pathStart = link.start + (ORIGIN.exec(original)?.[0].length ?? original.length);
    // Of one-way values, only a token in the path or query of a web link returns. A login does not.
    const mayReturn = ({ span, end }: Mask) =>
      span.owner.action === "round-trip" || (span.owner.kind === "secret" && end > pathStart);
    if (link.type !== LINK || inside.length === 0 || !inside.every(mayReturn)) return;
    let redacted = "";
    let position = link.start;
    for (const { start, end, text } of inside) {
      redacted += this.textAt(position, start) + text;
      position = end;
    }
    this.context.vault.links.remember(redacted + this.textAt(position, link.end), original);
  }

  /** An address that is itself the host tells that host nothing. */
  private isWholeHost({ start, end, entry }: Placeholder, link: Range): boolean {
    if (entry.label !== "IP_ADDRESS" || start < link.start) return false;
    const after = this.textAt(end, Math.max(end, link.end));
    return /^[a-z\d+]*:\/\/\[?$/i.test(this.textAt(link.start, start)) && /^(?:\]?[:/?#]|[\].,;)]*$)/.test(after);
  }

  /** Text gets a value as it was written. JSON is read by a program, which needs the value that was meant. */
  private encode(entry: Entry, inLink: boolean): string {
    const { encode, json } = this.context;
    if (!json) return encode?.(entry.value) ?? entry.value;
    const meant = meantValue(entry, inLink);
    return JSON.stringify(encode?.(meant) ?? meant).slice(1, -1);
  }
}

/** For a placeholder without brackets. What is stuck to its start, such as the underscore of italics, stays. */
export function labelStart(written: string, { label }: Entry): number {
  return Math.max(written.search(new RegExp(`${label.replaceAll("_", "\\\\?_")}\\\\?_[\\da-f]+$`, "i")), 0);
}

/** A value with the escapes of the text that it came from undone. */
export function meantValue({ value, inJson, scanner }: Entry, keepPercents: boolean): string {
  const isPersonalData = scanner === "pii";
  try {
    const unescaped: string = inJson || isPersonalData ? JSON.parse(`"${value}"`) : value;
    return isPersonalData && !keepPercents ? decodeURIComponent(unescaped) : unescaped;
  } catch {
    // Its backslash or percent sign was no escape.
    return value;
  }
}
