import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { SallyportError } from "../core/errors.ts";
import type { RecordKey, RecordKind, RecordsOf, Store, StoredRecord } from "../core/store.ts";
import { lock } from "./file-lock.ts";
import { replaceFile } from "./replace-file.ts";

type Held = StoredRecord<unknown>;

/** A file for each record. It opens in no time, which suits a process that makes one decision and ends. */
export class FileStore implements Store {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  update<const Keys extends readonly (RecordKey<unknown> | undefined)[], Result>(
    keys: Keys,
    change: (records: RecordsOf<Keys>, now: number) => Result,
  ): Result {
    const files = keys.map((key) => key && join(this.folder, `${key.kind}-${hash("sha256", key.name)}.json`));
    return this.locked((now) => {
      const records = files.map((file) => (file === undefined ? undefined : read(file, now)));
      const before = records.map((record) => JSON.stringify(record));
      const result = change(records as RecordsOf<Keys>, now);
      for (const [index, record] of records.entries()) {
        const text = JSON.stringify(record);
        if (text === before[index]) continue;
        if (record!.value === undefined) rmSync(files[index]!, { force: true });
        else replaceFile(files[index]!, text, 0o600);
      }
      return result;
    });
  }

  count(kind: RecordKind): number {
    return this.files(kind).filter((file) => read(file, Date.now()).value !== undefined).length;
  }

  /** Removes the runs and vaults that have not been written since that time. */
  sweep(before: number): void {
    this.locked(() => {
      for (const file of [...this.files("run"), ...this.files("vault")])
        if (statSync(file).mtimeMs < before) rmSync(file);
    });
  }

  private files(kind: RecordKind): string[] {
    const names = readdirSync(this.folder).filter((name) => name.startsWith(`${kind}-`) && name.endsWith(".json"));
    return names.map((name) => join(this.folder, name));
  }

  private locked<Result>(work: (now: number) => Result): Result {
    const release = lock(join(this.folder, "lock"));
    try {
      return work(Date.now());
    } finally {
      release();
    }
  }
}

function read(file: string, now: number): Held {
  try {
    const record = existsSync(file) ? (JSON.parse(readFileSync(file, "utf8")) as Held) : undefined;
    return record !== undefined && record.expiresAt > now ? record : { value: undefined, expiresAt: 0 };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new SallyportError("BAD_INPUT", `The state in ${file} is damaged. Delete that file to start it afresh.`);
  }
}
