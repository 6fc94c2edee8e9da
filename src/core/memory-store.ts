import { SallyportError } from "./errors.ts";
import {
  RECORD_KINDS,
  type RecordKey,
  type RecordKind,
  type RecordsOf,
  type Store,
  type StoredRecord,
} from "./store.ts";

export interface MemoryStoreOptions {
  /** The most records of each kind. */
  capacity?: number;
  now?: () => number;
}

type Held = StoredRecord<unknown>;

const SWEEP_EVERY_MS = 60_000;
/** A sealed vault is one long string. This bounds those of one generation. */
const MAX_GENERATION_LENGTH = 128 * 1024 * 1024;
const FULL_SWEEP_EVERY_MS = 1000;

/** The default store. It lives and ends with the process. */
export class MemoryStore implements Store {
  readonly #shelves: Readonly<Record<RecordKind, Shelf>>;
  readonly #now: () => number;
  #nextSweep = 0;

  constructor({ capacity = 100_000, now = () => Date.now() }: MemoryStoreOptions = {}) {
    const kinds = Object.keys(RECORD_KINDS) as RecordKind[];
    const shelves = kinds.map((kind) => [kind, new Shelf(kind, capacity)]);
    this.#shelves = Object.fromEntries(shelves);
    this.#now = now;
  }

  update<const Keys extends readonly (RecordKey<unknown> | undefined)[], Result>(
    keys: Keys,
    change: (records: RecordsOf<Keys>, now: number) => Result,
  ): Result {
    const now = this.#now();
    if (now >= this.#nextSweep) this.#sweep(now);
    const records = keys.map((key) => key && this.#shelves[key.kind].open(key.name, now));
    const result = change(records as RecordsOf<Keys>, now);
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index];
      if (key === undefined) continue;
      const { value } = records[index]!;
      if (value === undefined) this.#shelves[key.kind].delete(key.name);
      else if (typeof value === "string") this.#shelves[key.kind].weigh(value);
    }
    return result;
  }

  count(kind: RecordKind): number {
    return this.#shelves[kind].sweep(this.#now());
  }

  #sweep(now: number): void {
    this.#nextSweep = now + SWEEP_EVERY_MS;
    for (const shelf of Object.values(this.#shelves)) shelf.sweep(now);
  }
}

/** The records of one kind. Forgettable ones age in two generations, which costs a lookup nothing. */
class Shelf {
  private readonly kind: RecordKind;
  private readonly capacity: number;
  private young = new Map<string, Held>();
  private old = new Map<string, Held>();
  private sweptAt = 0;
  private youngLength = 0;

  constructor(kind: RecordKind, capacity: number) {
    this.kind = kind;
    this.capacity = capacity;
  }

  open(name: string, now: number): Held {
    const record = this.young.get(name) ?? this.add(name, now);
    if (record.expiresAt <= now) record.value = undefined;
    return record;
  }

  weigh(text: string): void {
    this.youngLength += text.length;
  }

  delete(name: string): void {
    this.young.delete(name);
  }

  /** Drops what has expired, and returns how much is left. */
  sweep(now: number): number {
    this.sweptAt = now;
    for (const records of [this.young, this.old]) {
      for (const [name, { expiresAt }] of records) if (expiresAt <= now) records.delete(name);
    }
    return this.young.size + this.old.size;
  }

  private add(name: string, now: number): Held {
    const record = this.old.get(name) ?? { value: undefined, expiresAt: 0 };
    this.old.delete(name);
    if (RECORD_KINDS[this.kind] === "lasting") this.assertRoom(now);
    else if (this.young.size >= this.capacity / 2 || this.youngLength > MAX_GENERATION_LENGTH)
      [this.old, this.young, this.youngLength] = [this.young, new Map(), 0];
    this.young.set(name, record);
    return record;
  }

  private assertRoom(now: number): void {
    if (this.young.size < this.capacity) return;
    if (now - this.sweptAt >= FULL_SWEEP_EVERY_MS && this.sweep(now) < this.capacity) return;
    throw new SallyportError("LIMIT_EXCEEDED", `the memory store holds ${this.capacity} ${this.kind} records at most`);
  }
}
