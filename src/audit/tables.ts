import { SallyportError } from "../core/errors.ts";
import { AUDIT_FORMS, POSTGRES_ADDRESS, sqliteFileIn } from "../policy/team-schema.ts";
import { failureOf } from "../stores/failures.ts";
import { type Database, WHAT } from "./database.ts";
import { migrate } from "./migrations.ts";

/** One connection to the log's tables, which does one thing at a time and names the cause of a failure. */
export class Tables {
  private readonly address: string;
  private database: Database | undefined;
  private last: Promise<unknown> = Promise.resolve();

  constructor(address: string) {
    this.address = address;
  }

  async open(): Promise<void> {
    await this.use(async () => {});
  }

  async close(): Promise<void> {
    await this.last;
    await this.database?.close();
  }

  protected use<Result>(work: (database: Database) => Promise<Result>): Promise<Result> {
    const result = this.last.then(async () => {
      try {
        this.database ??= await this.connect();
        return await work(this.database);
      } catch (error) {
        throw failureOf(WHAT, error);
      }
    });
    this.last = result.catch(() => {});
    return result;
  }

  private async connect(): Promise<Database> {
    const database = await openDatabase(this.address);
    try {
      await migrate(database);
      return database;
    } catch (error) {
      await database.close();
      throw error;
    }
  }
}

async function openDatabase(address: string): Promise<Database> {
  if (POSTGRES_ADDRESS.test(address)) return (await import("./postgres.ts")).openPostgres(address);
  const file = sqliteFileIn(address);
  if (file !== undefined) return (await import("./sqlite.ts")).openSqlite(file);
  throw new SallyportError("BAD_POLICY", `The audit log's address must be ${AUDIT_FORMS}.`);
}
