import { BoundedCache } from "./bounded-cache.ts";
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
/** A sealed vault is one long string. This bounds those of one kind. */
const MAX_LENGTH = 256 * 1024 * 1024;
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
      if (value === undefined) this.#shelves[key.kind].records.delete(key.name);
      else if (typeof value === "string") this.#shelves[key.kind].records.weigh(value.length);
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

const newRecord = (): Held => ({ value: undefined, expiresAt: 0 });

/** The records of one kind. When it is full, it forgets old ones or refuses new ones, as their kind allows. */
class Shelf {
  readonly records: BoundedCache<Held>;
  private readonly kind: RecordKind;
  private readonly capacity: number;
  private readonly lasts: boolean;
  private sweptAt = 0;

  constructor(kind: RecordKind, capacity: number) {
    this.kind = kind;
    this.capacity = capacity;
    this.lasts = RECORD_KINDS[kind] === "lasting";
    this.records = this.lasts
      ? new BoundedCache(Number.POSITIVE_INFINITY, newRecord)
      : new BoundedCache(capacity, newRecord, MAX_LENGTH);
  }

  open(name: string, now: number): Held {
    if (this.lasts && this.records.size >= this.capacity && !this.records.has(name)) this.makeRoom(now);
    const record = this.records.get(name);
    if (record.expiresAt <= now) record.value = undefined;
    return record;
  }

  /** Drops what has expired, and returns how much is left. */
  sweep(now: number): number {
    this.sweptAt = now;
    this.records.deleteWhere(({ expiresAt }) => expiresAt <= now);
    return this.records.size;
  }

  private makeRoom(now: number): void {
    if (now - this.sweptAt >= FULL_SWEEP_EVERY_MS && this.sweep(now) < this.capacity) return;
    throw new SallyportError("LIMIT_EXCEEDED", `the memory store holds ${this.capacity} ${this.kind} records at most`);
  }
}
