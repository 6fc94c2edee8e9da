import { SqliteFile, whenFree } from "../stores/sqlite-file.ts";
import { type Database, valuesOf } from "./database.ts";

const LOCK_PATIENCE_MS = 1200;

export async function openSqlite(path: string): Promise<Database> {
  const file = await SqliteFile.open(path, "FULL");
  return {
    serial: "INTEGER",
    all: (sql, parameters) => whenFree(LOCK_PATIENCE_MS, () => file.all(sql, parameters)),
    exec: async (sql) => file.exec(sql),
    async insert(into, rows, onConflict = "") {
      const sql = `INSERT INTO ${into} VALUES ${valuesOf(rows[0] ?? [])} ${onConflict}`;
      for (const row of rows) file.run(sql, row);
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
