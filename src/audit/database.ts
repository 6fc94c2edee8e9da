import type { Parameter } from "../stores/sqlite-file.ts";

export const WHAT = "The audit log";

export type Row = readonly Parameter[];

/** One connection, for SQL that SQLite and PostgreSQL both take. Parameters are written `?`. */
export interface Database {
  /** The type of a whole number that orders a table. */
  readonly serial: string;
  all<Result>(sql: string, parameters?: Row): Promise<Result[]>;
  /** Several statements, with no parameters. */
  exec(sql: string): Promise<void>;
  /** `into` is a table and its columns. */
  insert(into: string, rows: readonly Row[], onConflict?: string): Promise<void>;
  /** No other writer, in any process, runs meanwhile. It returns once the change is on disk. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result>;
  hasTable(name: string): Promise<boolean>;
  close(): Promise<void>;
}

export const valuesOf = (rows: readonly Row[]): string =>
  Array(rows.length)
    .fill(`(${rows[0]!.map(() => "?")})`)
    .join();

/** Many times faster than `flat`. */
export const parametersOf = (rows: readonly Row[]): Row => ([] as Parameter[]).concat(...rows);
