import { Uninspectable, unwrap } from "../airlock/arguments/walk.ts";
import { contains } from "../text/scanners/ranges.ts";
import { HEX } from "../text/search/bytes.ts";
import { SearchPlan } from "../text/search/plan.ts";
import { SearchPool } from "../text/search/search.ts";
import { LINK, linkDetector } from "../text/vault/link-detector.ts";
import { parsePlaceholder, placeholderDetector } from "../text/vault/placeholder.ts";
import { labelStart, meantValue } from "../text/vault/restorer.ts";
import type { Entry, Vault } from "../text/vault/vault.ts";

const SHORTEST_PLACEHOLDER = 7;
/** Restoring cannot pause. */
const MOST_SEARCHED = 2 * 1024 * 1024;
const HASH = /[\da-fA-F]{10}|[\da-f]{1,9}\]/y;

/** A search for one character is many times faster than a pattern, so the pattern is tried only there. */
export function mayHoldPlaceholder(text: string): boolean {
  if (text.length < SHORTEST_PLACEHOLDER) return false;
  let count = 0;
  for (let at = text.indexOf("_"); at >= 0 && at < text.length - 2; at = text.indexOf("_", at + 1)) {
    if (++count > MOST_SEARCHED / 2) return true;
    if (HEX[text.charCodeAt(at + 1)] !== 1) continue;
    HASH.lastIndex = at + 1;
    if (HASH.test(text)) return true;
  }
  return text.includes("%5") && /%5f[\da-f]{10}/i.test(text);
}

/** One placeholder that was put back. */
export interface Restored {
  readonly entry: Entry;
  /** The argument that it is in. */
  readonly name: string;
  /** The web link that it is in, as the model wrote it. */
  readonly link: string | undefined;
  /** That link is one the run was given, repeated unchanged. */
  readonly linkIsKnown: boolean;
}

let pool: SearchPool<"link" | "placeholder"> | undefined;

/** Arguments with every placeholder put back. Whether they may run like that is for the flow layer to say. */
export class RestoredArguments {
  /** The very object that was given, if it held no placeholder. */
  readonly input: unknown;
  readonly restored: Restored[] = [];
  /** Those that could not be put back, as they were written. */
  readonly unknown = new Set<string>();
  private searched = 0;
  private labels: Set<string> | undefined;
  private readonly vault: Vault;
  private readonly isVerbatim: (name: string) => boolean;

  /** `isVerbatim` tells the arguments, such as file content, that need a value just as it was written. */
  constructor(input: unknown, vault: Vault, isVerbatim: (name: string) => boolean) {
    this.vault = vault;
    this.isVerbatim = isVerbatim;
    this.input = this.value(input, "");
  }

  /** Whether the text is, or is part of, a value that was put back. */
  holds(text: string): boolean {
    return this.restored.some(({ entry }) => meantValue(entry, true).includes(text) || text.includes(entry.value));
  }

  private value(value: unknown, name: string): unknown {
    if (typeof value === "string") return this.text(value, name);
    if (typeof value !== "object" || value === null) return value;
    const before = this.restored.length;
    if (!Array.isArray(value) && unwrap(value) !== value) {
      // A value cannot be put back inside a URL object or a buffer.
      this.value(unwrap(value), name);
      for (const { entry } of this.restored.splice(before)) this.unknown.add(entry.placeholder);
      return value;
    }
    const copy = Array.isArray(value)
      ? value.map((item) => this.value(item, name))
      : Object.fromEntries(Object.entries(value).map(([key, item]) => [this.text(key, name), this.value(item, key)]));
    return this.restored.length > before ? copy : value;
  }

  private text(text: string, name: string): string {
    if (!mayHoldPlaceholder(text)) return text;
    this.searched += text.length;
    if (this.searched > MOST_SEARCHED)
      throw new Uninspectable("too-large", `over ${MOST_SEARCHED} characters around placeholders`);
    // One that has lost a digit, or that the model has made up from a label it has seen.
    for (const [written, label] of text.matchAll(
      /\[([A-Z][A-Z_]{1,40})_(?![\da-f]{10}\]|[\da-f]{20}\])[\da-f]{1,19}\]/g,
    )) {
      this.labels ??= new Set(this.vault.entries().map((entry) => entry.label));
      if (this.labels.has(label!)) this.unknown.add(written);
    }
    pool ??= new SearchPool(
      new SearchPlan<"link" | "placeholder">([
        [linkDetector, "link"],
        [placeholderDetector, "placeholder"],
      ]),
    );
    const spans = pool.findAll(text).sort((a, b) => a.start - b.start);
    const links = spans.filter(({ owner }) => owner === "link");
    let result = "";
    let position = 0;
    let nextLink = 0;
    for (const span of spans) {
      const written = span.owner === "placeholder" && span.start >= position ? text.slice(span.start, span.end) : "";
      const parsed = parsePlaceholder(written);
      if (parsed === undefined) continue;
      const entry = this.vault.find(parsed);
      if (entry === undefined) {
        if (parsed.bracketed && /^(?:\\?\[|%5b)[A-Z]/.test(written)) this.unknown.add(written);
        continue;
      }
      while (nextLink < links.length && links[nextLink]!.end <= span.start) nextLink++;
      const around = links[nextLink] !== undefined && links[nextLink]!.start < span.end ? links[nextLink] : undefined;
      const link = around && text.slice(around.start, around.end);
      const linkIsKnown =
        around?.type === LINK && contains(around, span) && this.vault.links.recall(link!) !== undefined;
      this.restored.push({ entry, name, link, linkIsKnown });
      const start = span.start + (parsed.bracketed ? 0 : labelStart(written, entry));
      result += text.slice(position, start) + meantValue(entry, link !== undefined || this.isVerbatim(name));
      position = span.end;
    }
    return result + text.slice(position);
  }
}
