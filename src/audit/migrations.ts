import { unavailable } from "../stores/failures.ts";
import { type Database, WHAT } from "./database.ts";

export type Migration = (database: Database) => string;

/** Each takes the tables from the version of its index to the next. Add to the end, and change none. */
export const MIGRATIONS: readonly Migration[] = [
  // A request that passed has few of these columns, and so costs few index entries.
  ({ serial }) => `
    CREATE TABLE sallyport_events (
      seq ${serial} PRIMARY KEY, time BIGINT NOT NULL, type TEXT NOT NULL, outcome TEXT NOT NULL,
      layer TEXT, rule TEXT, tool TEXT, run TEXT, agent TEXT, key TEXT, event TEXT NOT NULL, hash TEXT NOT NULL);
    ${["type", "outcome", "layer", "rule", "tool", "run", "agent", "key"]
      .map(
        (name) => `CREATE INDEX sallyport_events_${name} ON sallyport_events (${name}, seq) WHERE ${name} IS NOT NULL;`,
      )
      .join("\n")}
    CREATE TABLE sallyport_chain (
      base_seq BIGINT NOT NULL, base_hash TEXT NOT NULL, head_seq BIGINT NOT NULL, head_hash TEXT NOT NULL);
    INSERT INTO sallyport_chain VALUES (0, '', 0, '');
    CREATE TABLE sallyport_tallies (
      topic TEXT NOT NULL, span BIGINT NOT NULL, start BIGINT NOT NULL,
      name TEXT NOT NULL, tool TEXT NOT NULL, detail TEXT NOT NULL, count BIGINT NOT NULL, last_seq BIGINT NOT NULL,
      PRIMARY KEY (topic, span, start, name, tool, detail))`,
];

/** Tables that are current are only read, so a user who may not write can still query them. */
export async function migrate(database: Database, migrations = MIGRATIONS): Promise<void> {
  if ((await versionOf(database)) === migrations.length) return;
  await database.exclusively(async () => {
    const version = await versionOf(database);
    if (version > migrations.length) throw unavailable(WHAT, "a later release wrote it. Upgrade Sallyport");
    await database.exec("CREATE TABLE IF NOT EXISTS sallyport_migrations (version INTEGER PRIMARY KEY)");
    for (let next = version; next < migrations.length; next++) {
      await database.exec(migrations[next]!(database));
      await database.insert("sallyport_migrations", [[next + 1]]);
    }
  });
}

async function versionOf(database: Database): Promise<number> {
  if (!(await database.hasTable("sallyport_migrations"))) return 0;
  const [row] = await database.all<{ version: number }>("SELECT max(version) AS version FROM sallyport_migrations");
  return row?.version ?? 0;
}
