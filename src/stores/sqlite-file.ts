import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";

const BUSY_RETRY_MS = 2;
/** Each checkpoint waits for the disk twice. */
const CHECKPOINT_PAGES = 4000;
const OPEN_PATIENCE_MS = 1500;

export type Parameter = string | number | null;

/** One SQLite file that several processes may have open. It never blocks on another's lock: see `isBusy`. */
export class SqliteFile {
  private readonly database: Database.Database;
  private readonly statements = new Map<string, Database.Statement<unknown[]>>();

  private constructor(database: Database.Database) {
    this.database = database;
  }

  /** `FULL` also survives the loss of power. `NORMAL` survives the end of the process, and is much faster. */
  static async open(file: string, synchronous: "NORMAL" | "FULL"): Promise<SqliteFile> {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    createPrivate(file);
    const opened = new SqliteFile(new Database(file));
    await whenFree(OPEN_PATIENCE_MS, () =>
      opened.exec(
        `PRAGMA journal_mode = WAL; PRAGMA synchronous = ${synchronous}; PRAGMA wal_autocheckpoint = ${CHECKPOINT_PAGES}`,
      ),
    );
    return opened;
  }

  exec(sql: string): void {
    this.database.exec(sql);
  }

  all<Row>(sql: string, parameters: readonly Parameter[] = []): Row[] {
    return this.using(sql, (statement) => statement.all(parameters) as Row[]);
  }

  /** For a query that always gives one row. It costs about half of what `all` does. */
  one<Row>(sql: string, parameters: readonly Parameter[] = []): Row {
    return this.using(sql, (statement) => statement.get(parameters) as Row);
  }

  run(sql: string, parameters: readonly Parameter[]): void {
    this.using(sql, (statement) => statement.run(parameters));
  }

  /** Holds the write lock throughout. */
  transaction<Result>(work: () => Result): Result {
    this.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } finally {
      this.rollBack();
    }
  }

  rollBack(): void {
    if (this.database.inTransaction) this.exec("ROLLBACK");
  }

  close(): void {
    this.database.close();
  }

  private using<Result>(sql: string, use: (statement: Database.Statement<unknown[]>) => Result): Result {
    if (!this.statements.has(sql)) this.statements.set(sql, this.database.prepare(sql));
    return use(this.statements.get(sql)!);
  }
}

/** Closing a file drops this process's locks on it, so one that exists must not be opened here. */
function createPrivate(file: string): void {
  try {
    closeSync(openSync(file, "wx", 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

/** Another process holds the lock, and nothing was done. */
export function isBusy(error: unknown): boolean {
  return /^SQLITE_(?:BUSY|LOCKED)/.test((error as NodeJS.ErrnoException).code ?? "");
}

export const pause = (): Promise<void> => sleep(BUSY_RETRY_MS);

export async function whenFree<Result>(patienceMs: number, work: () => Result): Promise<Result> {
  for (const deadline = performance.now() + patienceMs; ; await pause()) {
    try {
      return work();
    } catch (error) {
      if (!isBusy(error) || performance.now() > deadline) throw error;
    }
  }
}
