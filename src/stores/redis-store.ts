import { setTimeout as sleep } from "node:timers/promises";
import { BoundedCache } from "../core/bounded-cache.ts";
import type { RecordKind } from "../core/store.ts";
import { failureOf, unavailable } from "./failures.ts";
import { type Draft, QueuedStore, type StoreOptions, type Update } from "./queued-store.ts";
import { prefixOf, VERSION_LENGTH } from "./record-codec.ts";
import { type Conflict, type Connection, createConnection } from "./redis-connection.ts";

const WHAT = "The Redis store";
const TOO_SLOW = unavailable(WHAT, "it does not answer in time");
const KEY_CHECK = "sallyport:key-check";
const KEY_CHECK_SECONDS = 30 * 86_400;
const MAX_BATCH = 256;
const MAX_COPIES = 20_000;
const LONGEST_COPY = 16_384;

/** Updates that go out in one round trip, once those ahead of them on the same records are done. */
class Batch {
  readonly updates: Update[] = [];
  readonly ahead: Batch[] = [];
  isOpen = true;
  done!: Promise<void>;
}

/** State that replicas share. An update is worked out on the copies seen last, and written if those are current. */
export class RedisStore extends QueuedStore {
  private redis!: Connection;
  /** Why the connection is down, which says more than the refusal of a command does. */
  private lost: unknown;
  private readonly lastBatches = new Map<string, Batch>();
  private readonly copies = new BoundedCache<{ sealed?: string }>(MAX_COPIES, () => ({}));

  static async open(address: string, options: StoreOptions): Promise<RedisStore> {
    const store = new RedisStore(WHAT, options);
    store.redis = await createConnection(address);
    store.redis.on("error", (error: unknown) => (store.lost = error)).on("ready", () => (store.lost = undefined));
    try {
      await store.redis.connect();
    } catch (error) {
      store.release();
      throw failureOf(WHAT, store.lost ?? error);
    }
    // A server may forbid these commands, or be full.
    await Promise.allSettled([store.checkEviction(), store.checkKey()]);
    return store;
  }

  async count(kind: RecordKind): Promise<number> {
    const names = new Set<string>();
    try {
      for (const node of "nodes" in this.redis ? this.redis.nodes("master") : [this.redis]) {
        for await (const page of node.scanStream({ match: `${prefixOf(kind)}*`, count: 1000 }))
          for (const name of page) names.add(name);
      }
    } catch (error) {
      throw failureOf(WHAT, this.lost ?? error);
    }
    return names.size;
  }

  protected release(): void {
    this.redis.disconnect();
  }

  private async checkEviction(): Promise<void> {
    const memory = await this.redis.info("memory");
    if (!/^maxmemory:[1-9]/m.test(memory) || memory.includes("maxmemory_policy:noeviction")) return;
    this.warn(
      "When this Redis is full it will forget budgets and confidential marks. Set maxmemory-policy noeviction.",
    );
  }

  /** Processes with different keys would each have their own records, and nothing else would show it. */
  private async checkKey(): Promise<void> {
    const before = await this.redis.set(KEY_CHECK, this.codec.keyCheck, "EX", KEY_CHECK_SECONDS, "GET");
    if (before === null || before === this.codec.keyCheck) return;
    this.warn("The last process to open this Redis had another key. The two share no budget, approval or placeholder.");
  }

  /** Joining a batch that is itself waited for would make a cycle, so only the one open batch in sight is joined. */
  protected enqueue(update: Update): void {
    const names = update.names.filter((name) => name !== undefined);
    const before = [...new Set(names.flatMap((name) => this.lastBatches.get(name) ?? []))];
    const open = before.filter(({ isOpen }) => isOpen);
    const joins = open.length === 1 && open[0]!.updates.length < MAX_BATCH;
    const batch = joins ? open[0]! : new Batch();
    batch.updates.push(update);
    batch.ahead.push(...before.filter((other) => other !== batch));
    for (const name of names) this.lastBatches.set(name, batch);
    if (!joins) batch.done = this.send(batch);
  }

  private async send(batch: Batch): Promise<void> {
    do await batch.ahead.pop()?.done;
    while (batch.ahead.length > 0);
    batch.isOpen = false;
    const names = [...new Set(batch.updates.flatMap((update) => update.names))].filter((name) => name !== undefined);
    try {
      await this.commit(batch.updates, names);
    } catch (error) {
      this.fail(batch.updates, this.lost ?? error);
    }
    for (const name of names) if (this.lastBatches.get(name) === batch) this.lastBatches.delete(name);
  }

  private async commit(all: readonly Update[], names: readonly string[]): Promise<void> {
    const read = new Map(names.map((name) => [name, this.copies.get(name).sealed]));
    let updates = this.inTime(all, this.lost ?? TOO_SLOW);
    for (let ticket = "", isFresh = false; updates.length > 0; updates = this.inTime(updates, TOO_SLOW)) {
      const draft = this.draft(updates, (name) => read.get(name));
      // What only reads needs no second trip to check what the first has just brought.
      const isDone: boolean = names.length === 0 || (isFresh && draft.writes.size === 0);
      const conflict: Conflict = isDone ? null : await this.swap(ticket, read, draft);
      if (conflict === null) {
        for (const [name, held] of read) {
          const { sealed } = draft.writes.get(name) ?? { sealed: held };
          this.copies.get(name).sealed = (sealed?.length ?? 0) > LONGEST_COPY ? undefined : sealed;
        }
        return this.settle(updates, draft);
      }
      const [, isStale, current] = conflict;
      ticket = conflict[0];
      isFresh = true;
      for (const [index, name] of names.entries()) read.set(name, current[index] ?? undefined);
      if (!isStale) await sleep(1);
    }
  }

  private swap(ticket: string, read: ReadonlyMap<string, string | undefined>, { writes }: Draft): Promise<Conflict> {
    const keys = [...read.keys()].flatMap((name) => [name, `sallyport:turn:${name}`]);
    const changes = [...read].flatMap(([name, held = ""]) => {
      const write = writes.get(name);
      return [held.slice(0, VERSION_LENGTH), write === undefined ? "" : (write.sealed ?? "-"), write?.lifeMs ?? 0];
    });
    return this.redis.swap(keys.length, [...keys, ticket, ...changes]);
  }
}
