import type { Client } from "pg";
import { optionalPackage } from "../stores/failures.ts";
import { type Database, parametersOf, type Row, valuesOf } from "./database.ts";

const CONNECT_MS = 1500;
const QUERY_MS = 5000;
const ROWS_A_STATEMENT = 1000;
const BIG_NUMBERS = [20, 1700];
/** Any number that other users of the database are unlikely to lock. */
const WRITERS_LOCK = 7_361_114_905;

/** A replica that freezes while it holds the lock loses it. These settings are local, as a pooler needs them. */
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL idle_in_transaction_session_timeout = 1000;
  SET LOCAL lock_timeout = 3000;
  SELECT pg_advisory_xact_lock(${WRITERS_LOCK})`;

/** `to_regclass` would answer from a cache, which misses a table made while we waited for the lock. */
const FIND_TABLE = "SELECT 1 FROM pg_tables WHERE tablename = ? AND schemaname = ANY (current_schemas(false))";

/** Any failure ends the connection, and so its transaction. The next use makes a new one. */
export async function openPostgres(connectionString: string): Promise<Database> {
  const { default: pg } = await optionalPackage("pg", () => import("pg"));
  const types = new pg.TypeOverrides();
  for (const type of BIG_NUMBERS) types.setTypeParser(type, Number);
  let current: Client | undefined;
  let inTransaction = false;

  function drop(client = current): void {
    if (client === current) current = undefined;
    // A frozen server would never confirm a polite end.
    client?.connection.stream.destroy();
  }

  async function connect(): Promise<Client> {
    if (inTransaction) throw new Error("The connection was lost in a transaction.");
    const timeouts = { connectionTimeoutMillis: CONNECT_MS, query_timeout: QUERY_MS };
    const client = new pg.Client({ connectionString, types, keepAlive: true, ...timeouts });
    await client.on("error", () => drop(client)).connect();
    current = client;
    return client;
  }

  async function all<Result>(sql: string, parameters: Row = []): Promise<Result[]> {
    let number = 0;
    const text = sql.replaceAll("?", () => `$${++number}`);
    try {
      return (await (current ?? (await connect())).query(text, [...parameters])).rows;
    } catch (error) {
      drop();
      throw error;
    }
  }

  return {
    serial: "BIGINT",
    all,
    exec: async (sql) => void (await all(sql)),
    async insert(into, rows, onConflict = "") {
      for (let start = 0; start < rows.length; start += ROWS_A_STATEMENT) {
        const some = rows.slice(start, start + ROWS_A_STATEMENT);
        await all(`INSERT INTO ${into} VALUES ${valuesOf(some)} ${onConflict}`, parametersOf(some));
      }
    },
    async exclusively(work) {
      await all(BEGIN);
      inTransaction = true;
      try {
        const result = await work();
        await all("COMMIT");
        return result;
      } catch (error) {
        drop();
        throw error;
      } finally {
        inTransaction = false;
      }
    },
    hasTable: async (name) => (await all(FIND_TABLE, [name])).length > 0,
    async close() {
      const timer = setTimeout(drop, CONNECT_MS);
      await current?.end();
      clearTimeout(timer);
    },
  };
}
