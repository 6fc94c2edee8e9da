import { SqliteFile, whenFree } from "../stores/sqlite-file.ts";
import { type Database, parametersOf, valuesOf } from "./database.ts";

const LOCK_PATIENCE_MS = 1200;
const ROWS_A_STATEMENT = 32;

export async function openSqlite(path: string): Promise<Database> {
  const file = await SqliteFile.open(path, "FULL");
  return {
    serial: "INTEGER",
    all: (sql, parameters) => whenFree(LOCK_PATIENCE_MS, () => file.all(sql, parameters)),
    exec: async (sql) => file.exec(sql),
    async insert(into, rows, onConflict = "") {
      // Each call costs as much as a row does. Two sizes of statement keep the prepared ones few.
      for (let start = 0; start < rows.length; ) {
        const some = rows.slice(start, start + (rows.length - start >= ROWS_A_STATEMENT ? ROWS_A_STATEMENT : 1));
        file.run(`INSERT INTO ${into} VALUES ${valuesOf(some)} ${onConflict}`, parametersOf(some));
        start += some.length;
      }
    },
    async exclusively(work) {
      await whenFree(LOCK_PATIENCE_MS, () => file.exec("BEGIN IMMEDIATE"));
      try {
        const result = await work();
        file.exec("COMMIT");
        return result;
      } finally {
        file.rollBack();
      }
    },
    hasTable: async (name) => file.all("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).length > 0,
    close: async () => file.close(),
  };
}
