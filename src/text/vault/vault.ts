import { SallyportError } from "../../core/errors.ts";
import type { Rule } from "../scanners/rule.ts";
import { KnownValues, LONGEST_KNOWN, type SavedValue } from "./known-values.ts";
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

/** One value, and all that the run does with it. */
interface Held {
  readonly value: string;
  suffix: string | undefined;
  roundTrip: Entry | undefined;
  oneWay: Entry | undefined;
  /** The type that it is looked for as, if it is. */
  knownAs: string | undefined;
}

/** What one run has masked. */
export class Vault {
  readonly known = new KnownValues();
  links = new LinkMemory();
  private readonly options: VaultOptions;
  // Made for the first value, since most runs mask none.
  private byValue: Map<string, Held> | undefined;
  private bySuffix: Map<string, Held> | undefined;
  private entryCount = 0;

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
    let held = this.hold(text);
    const existing = restorable ? held.roundTrip : held.oneWay;
    if (existing !== undefined) return existing.placeholder;
    if (this.entryCount >= this.capacity) held = this.makeRoomFor(text);
    held.suffix ??= this.newSuffix(held);
    const entry = { label, placeholder: `[${label}_${held.suffix}]`, value: held.value, inJson, scanner, restorable };
    if (restorable) held.roundTrip = entry;
    else held.oneWay = entry;
    this.entryCount++;
    return entry.placeholder;
  }

  /** Has later occurrences of a value masked too. */
  remember(value: string, type: string, rule: Rule, text: number, since: number): void {
    if (value.length > LONGEST_KNOWN) return;
    let held = this.hold(value);
    if (held.knownAs !== undefined) return;
    if (this.known.size >= this.capacity) held = this.makeRoomFor(value);
    held.knownAs = type;
    this.known.add({ value: held.value, type, rule, text, since });
  }

  typeOf(value: string): string | undefined {
    return this.byValue?.get(value)?.knownAs;
  }

  find({ label, suffix, bracketed }: WrittenPlaceholder): Entry | undefined {
    const held = this.bySuffix?.get(suffix);
    return [held?.roundTrip, held?.oneWay].find(
      (entry) => entry !== undefined && (bracketed ? label === entry.label : label.endsWith(entry.label)),
    );
  }

  entries(): Entry[] {
    const all = [...(this.bySuffix?.values() ?? [])];
    return all.flatMap(({ roundTrip, oneWay }) => [roundTrip, oneWay].filter((entry) => entry !== undefined));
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
    this.byValue = this.bySuffix = undefined;
    this.entryCount = 0;
    for (const { value, type, rule, text, since } of this.known.clear(keepKnown))
      this.remember(value, type, rule, text, since);
    this.links = new LinkMemory();
  }

  private get capacity(): number {
    return this.options.forgetful ? VAULT_CAPACITY / 5 : VAULT_CAPACITY;
  }

  private hold(text: string): Held {
    this.byValue ??= new Map();
    let held = this.byValue.get(text);
    if (held === undefined) {
      held = { value: detached(text), suffix: undefined, roundTrip: undefined, oneWay: undefined, knownAs: undefined };
      this.byValue.set(held.value, held);
    }
    return held;
  }

  private makeRoomFor(value: string): Held {
    if (!this.options.forgetful) {
      throw new SallyportError("LIMIT_EXCEEDED", `a run can hold ${VAULT_CAPACITY} distinct values`);
    }
    this.clear(this.capacity / 2);
    return this.hold(value);
  }

  /** Two values never share a suffix: the second of a colliding pair gets a longer one. */
  private newSuffix(held: Held): string {
    const digest = this.options.key.digest(this.options.scope, held.value);
    this.bySuffix ??= new Map();
    let suffix = digest.slice(0, SUFFIX_LENGTH);
    while (this.bySuffix.has(suffix)) suffix = digest.slice(0, suffix.length + SUFFIX_LENGTH);
    this.bySuffix.set(suffix, held);
    return suffix;
  }
}

/** A copy that does not keep alive the whole text that it was sliced from. */
function detached(text: string): string {
  return ` ${text}`.slice(1);
}
