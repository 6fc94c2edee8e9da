import type { RecordKind } from "../core/store.ts";
import { failureOf, unavailable } from "./failures.ts";
import { type Draft, PATIENCE_MS, QueuedStore, type StoreOptions, type Update } from "./queued-store.ts";
import { prefixOf } from "./record-codec.ts";
import { isBusy, pause, SqliteFile, whenFree } from "./sqlite-file.ts";

const WHAT = "The SQLite store";

/** Each takes the file from the version of its index to the next. Add to the end, and change none. */
const MIGRATIONS = [
  `CREATE TABLE records (name TEXT NOT NULL UNIQUE, expires_at INTEGER, value TEXT NOT NULL);
   CREATE INDEX records_by_expiry ON records (expires_at) WHERE expires_at IS NOT NULL`,
];

const READ =
  "SELECT json_group_object(name, value) AS held FROM records WHERE name IN (SELECT value FROM json_each(?))";
const WRITE = `INSERT INTO records (name, expires_at, value) VALUES (?, ?, ?)
  ON CONFLICT (name) DO UPDATE SET expires_at = excluded.expires_at, value = excluded.value`;
const DELETE = "DELETE FROM records WHERE name = ?";
const SWEEP = "DELETE FROM records WHERE rowid IN (SELECT rowid FROM records WHERE expires_at <= ? LIMIT ?)";
const SIZE =
  "SELECT (page_count - freelist_count) * page_size AS bytes FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
const FORGET = `DELETE FROM records WHERE rowid IN
  (SELECT rowid FROM records NOT INDEXED WHERE name GLOB '${prefixOf("vault")}*' ORDER BY rowid LIMIT ?)`;
const COUNT = "SELECT count(*) AS count FROM records WHERE name GLOB ? AND (expires_at IS NULL OR expires_at > ?)";

/** Sweeping twice as many records as were written keeps up with any load, a little at a time. */
const SWEEP_AFTER_WRITES = 64;
/** Past this, the oldest vaults go before they expire. */
const MAX_BYTES = 2 ** 30;

/** State in one file, for the processes of one machine. The updates of one turn of the event loop share a commit. */
export class SqliteStore extends QueuedStore {
  private file!: SqliteFile;
  private maxBytes!: number;
  private queue: Update[] = [];
  /** After a wait in vain, nobody waits until then: a request with many calls would wait for each in turn. */
  private impatientUntil = 0;
  private unswept = SWEEP_AFTER_WRITES;

  static async open(path: string, options: StoreOptions, maxBytes = MAX_BYTES): Promise<SqliteStore> {
    const store = new SqliteStore(WHAT, options);
    store.maxBytes = maxBytes;
    try {
      store.file = await SqliteFile.open(path, "NORMAL");
      await whenFree(PATIENCE_MS, () => migrate(store.file));
    } catch (error) {
      throw failureOf(`${WHAT} ${path}`, error);
    }
    return store;
  }

  async count(kind: RecordKind): Promise<number> {
    return this.file.one<{ count: number }>(COUNT, [`${prefixOf(kind)}*`, Date.now()]).count;
  }

  protected enqueue(update: Update): void {
    if (this.queue.push(update) === 1) setImmediate(() => void this.flush());
  }

  protected release(): void {
    this.file.close();
  }

  private async flush(): Promise<void> {
    for (;;) {
      const updates = this.queue;
      this.queue = [];
      try {
        return this.settle(
          updates,
          this.file.transaction(() => this.apply(updates)),
        );
      } catch (error) {
        if (!isBusy(error) || performance.now() < this.impatientUntil) return this.fail(updates, error);
        this.queue = this.inTime(updates, error);
        if (this.queue.length < updates.length) this.impatientUntil = performance.now() + PATIENCE_MS;
        if (this.queue.length === 0) return;
        await pause();
      }
    }
  }

  private apply(updates: readonly Update[]): Draft {
    const names = JSON.stringify([...new Set(updates.flatMap((update) => update.names))]);
    const held: Record<string, string> = JSON.parse(this.file.one<{ held: string }>(READ, [names]).held);
    const draft = this.draft(updates, (name) => held[name]);
    const now = Date.now();
    for (const [name, { sealed, lifeMs }] of draft.writes) {
      if (sealed === undefined) this.file.run(DELETE, [name]);
      else this.file.run(WRITE, [name, lifeMs === undefined ? null : now + lifeMs, sealed]);
    }
    this.unswept += draft.writes.size;
    if (this.unswept > SWEEP_AFTER_WRITES) {
      this.file.run(SWEEP, [now, 2 * this.unswept]);
      if (this.file.one<{ bytes: number }>(SIZE).bytes > this.maxBytes) this.file.run(FORGET, [2 * this.unswept]);
      this.unswept = 0;
    }
    return draft;
  }
}

function migrate(file: SqliteFile): void {
  const versionOf = () => file.all<{ user_version: number }>("PRAGMA user_version")[0]!.user_version;
  if (versionOf() === MIGRATIONS.length) return;
  file.transaction(() => {
    if (versionOf() > MIGRATIONS.length) throw unavailable(WHAT, "a later release wrote it. Upgrade Sallyport");
    for (const migration of MIGRATIONS.slice(versionOf())) file.exec(migration);
    file.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  });
}
