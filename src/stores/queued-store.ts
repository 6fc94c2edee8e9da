import type { OpenStore, RecordKey, RecordKind, RecordsOf, StoredRecord } from "../core/store.ts";
import { failureOf, unavailable } from "./failures.ts";
import { RecordCodec, recordOf, textOf } from "./record-codec.ts";

/** How long an update may wait for its turn, and then again for an answer. */
export const PATIENCE_MS = 900;
const MAX_WAITING = 10_000;
/** A record that should live longer than this is kept without an expiry. */
const LONGEST_LIFE_MS = 100 * 365 * 86_400_000;

export interface StoreOptions {
  /** The guard's key. It hashes the records' names and encrypts their values, and is never stored. */
  key: string;
  /** Told when the store fails or works again, and of settings that put its records at risk. */
  warn?: (message: string) => void;
}

export interface Update {
  readonly names: readonly (string | undefined)[];
  readonly change: (records: readonly (StoredRecord<unknown> | undefined)[], now: number) => unknown;
  readonly deadline: number;
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: unknown) => void;
}

interface Write {
  /** `undefined` deletes the record. */
  readonly sealed: string | undefined;
  /** `undefined` for a record that lasts. */
  readonly lifeMs: number | undefined;
}

/** What some updates make of the records, if those are still as they were read. */
export interface Draft {
  readonly results: readonly unknown[];
  readonly writes: ReadonlyMap<string, Write>;
}

/** What the stores outside this process share: updates wait in a bounded queue, and go out several at a time. */
export abstract class QueuedStore implements OpenStore {
  private readonly what: string;
  protected readonly codec: RecordCodec;
  protected readonly warn: (message: string) => void;
  private readonly waiting = new Set<Promise<unknown>>();
  private isClosed = false;
  private isFailing = false;

  protected constructor(what: string, { key, warn = () => {} }: StoreOptions) {
    this.warn = warn;
    this.what = what;
    this.codec = new RecordCodec(key);
  }

  abstract count(kind: RecordKind): Promise<number>;
  protected abstract enqueue(update: Update): void;
  protected abstract release(): void;

  update<const Keys extends readonly (RecordKey<unknown> | undefined)[], Result>(
    keys: Keys,
    change: (records: RecordsOf<Keys>, now: number) => Result,
  ): Promise<Result> {
    if (this.isClosed) return Promise.reject(unavailable(this.what, "it has been closed"));
    if (this.waiting.size >= MAX_WAITING)
      return Promise.reject(unavailable(this.what, `${MAX_WAITING} updates are waiting for it`));
    const names = keys.map((key) => key && this.codec.nameOf(key));
    const deadline = performance.now() + PATIENCE_MS;
    const result = new Promise<Result>((resolve, reject) => {
      this.enqueue({ names, change, deadline, resolve, reject } as Update);
    });
    const forget = () => this.waiting.delete(result);
    this.waiting.add(result);
    result.then(forget, forget);
    return result;
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    await Promise.allSettled(this.waiting);
    this.release();
  }

  /** Runs the updates in order on fresh copies of what `read` gives. */
  protected draft(updates: readonly Update[], read: (name: string) => string | undefined): Draft {
    const now = Date.now();
    const opened = new Map<string, { before: string | undefined; record: StoredRecord<unknown> }>();
    const open = (name: string) => {
      if (!opened.has(name)) {
        const sealed = read(name);
        const text = sealed === undefined ? undefined : this.codec.unseal(name, sealed);
        const record = recordOf(text, now);
        opened.set(name, { before: record.value === undefined ? undefined : text, record });
      }
      return opened.get(name)!.record;
    };
    const results = updates.map(({ names, change }) =>
      change(
        names.map((name) => (name === undefined ? undefined : open(name))),
        now,
      ),
    );
    const writes = new Map<string, Write>();
    for (const [name, { before, record }] of opened) {
      const lifeMs = Math.ceil(record.expiresAt - now);
      const text = lifeMs > 0 ? textOf(record) : undefined;
      if (text === before) continue;
      writes.set(name, {
        sealed: text && this.codec.seal(name, text),
        lifeMs: lifeMs > LONGEST_LIFE_MS ? undefined : lifeMs,
      });
    }
    return { results, writes };
  }

  protected settle(updates: readonly Update[], { results, writes }: Draft): void {
    // A store that is full still reads.
    if (this.isFailing && writes.size > 0) {
      this.isFailing = false;
      this.warn(`${this.what} works again.`);
    }
    for (const [index, update] of updates.entries()) update.resolve(results[index]);
  }

  protected fail(updates: readonly Update[], error: unknown): void {
    const failure = failureOf(this.what, error);
    if (!this.isFailing) this.warn(`${failure.message}. Work that needs it is refused.`);
    this.isFailing = true;
    for (const update of updates) update.reject(failure);
  }

  /** Fails the updates that have waited too long, and gives the rest. */
  protected inTime(updates: readonly Update[], error: unknown): Update[] {
    const now = performance.now();
    const late = updates.filter(({ deadline }) => deadline < now);
    if (late.length > 0) this.fail(late, error);
    return updates.filter(({ deadline }) => deadline >= now);
  }
}
