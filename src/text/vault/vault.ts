import { SallyportError } from "../../core/errors.ts";
import type { Rule } from "../scanners/rule.ts";
import { KnownValues, type SavedValue } from "./known-values.ts";
import { LinkMemory, type SavedLinks } from "./link-memory.ts";
import { type PlaceholderKey, SUFFIX_LENGTH, type WrittenPlaceholder } from "./placeholder.ts";

export const VAULT_CAPACITY = 100_000;

export interface Entry {
  readonly label: string;
  readonly placeholder: string;
  /** As it was written. */
  readonly value: string;
  /** It was written inside a JSON string, so its backslashes are escapes. */
  readonly inJson: boolean;
  /** The scanner that masked it. */
  readonly scanner: string;
  readonly restorable: boolean;
}

export interface VaultOptions {
  readonly key: PlaceholderKey;
  readonly scope: string;
  /** When full, forget old values instead of refusing. Only for text that is never restored. */
  readonly forgetful: boolean;
}

export interface SavedVault {
  readonly entries: readonly Entry[];
  readonly known: readonly SavedValue[];
  readonly links: SavedLinks;
}

class Tables {
  readonly roundTrip = new Map<string, Entry>();
  readonly oneWay = new Map<string, Entry>();
  readonly bySuffix = new Map<string, Entry[]>();
}

/** What one run has masked. */
export class Vault {
  readonly known = new KnownValues();
  links = new LinkMemory();
  private readonly options: VaultOptions;
  /** Made for the first value, since most runs mask none. */
  private tables: Tables | undefined;

  constructor(options: VaultOptions) {
    this.options = options;
  }

  get scope(): string {
    return this.options.scope;
  }

  /** The placeholder for a value. The first label given to a value stays with it. */
  mask(
    text: string,
    label: string,
    { scanner, restorable, inJson }: Pick<Entry, "scanner" | "restorable" | "inJson">,
  ): string {
    this.tables ??= new Tables();
    const { roundTrip, oneWay, bySuffix } = this.tables;
    const entries = restorable ? roundTrip : oneWay;
    const existing = entries.get(text);
    if (existing !== undefined) return existing.placeholder;
    if (roundTrip.size + oneWay.size >= this.capacity) this.makeRoom();
    const value = detached(text);
    const suffix = this.suffixFor(value);
    const entry = { label, placeholder: `[${label}_${suffix}]`, value, inJson, scanner, restorable };
    entries.set(value, entry);
    const others = bySuffix.get(suffix);
    if (others === undefined) bySuffix.set(suffix, [entry]);
    else if (restorable) others.unshift(entry);
    else others.push(entry);
    return entry.placeholder;
  }

  /** Has later occurrences of a value masked too. */
  remember(value: string, type: string, rule: Rule, text: number, since: number): void {
    if (this.known.has(value)) return;
    if (this.known.size >= this.capacity) this.makeRoom();
    this.known.add(detached(value), { type, rule, text, since });
  }

  find({ label, suffix, bracketed }: WrittenPlaceholder): Entry | undefined {
    return this.tables?.bySuffix
      .get(suffix)
      ?.find((entry) => (bracketed ? label === entry.label : label.endsWith(entry.label)));
  }

  entries(): Entry[] {
    return this.tables ? [...this.tables.roundTrip.values(), ...this.tables.oneWay.values()] : [];
  }

  export(): SavedVault {
    return { entries: this.entries(), known: this.known.export(), links: this.links.export() };
  }

  /** With the same key and scope, each value gets the placeholder that it had. */
  import({ entries, known, links }: SavedVault): void {
    for (const entry of entries) this.mask(entry.value, entry.label, entry);
    for (const { value, type, rule } of known) this.remember(value, type, rule, -1, 0);
    this.links.import(links);
  }

  clear(keepKnown = 0): void {
    for (const table of Object.values(this.tables ?? {})) table.clear();
    this.known.shrinkTo(keepKnown);
    this.links = new LinkMemory();
  }

  private get capacity(): number {
    return this.options.forgetful ? VAULT_CAPACITY / 5 : VAULT_CAPACITY;
  }

  private makeRoom(): void {
    if (!this.options.forgetful) {
      throw new SallyportError("LIMIT_EXCEEDED", `a run can hold ${VAULT_CAPACITY} distinct values`);
    }
    this.clear(this.capacity / 2);
  }

  /** Two values never share a suffix: the second of a colliding pair gets a longer one. */
  private suffixFor(value: string): string {
    const digest = this.options.key.digest(this.options.scope, value);
    for (let length = SUFFIX_LENGTH; ; length += SUFFIX_LENGTH) {
      const suffix = digest.slice(0, length);
      const holder = this.tables?.bySuffix.get(suffix)?.[0];
      if (holder === undefined || holder.value === value) return suffix;
    }
  }
}

/** A copy that does not keep alive the whole text that it was sliced from. */
function detached(text: string): string {
  return ` ${text}`.slice(1);
}
