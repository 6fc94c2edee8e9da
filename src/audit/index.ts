import type { SallyportError } from "../core/errors.ts";
import { AuditLog } from "./audit-log.ts";
import { writerThread } from "./thread.ts";
import { AuditWriter } from "./writer.ts";

export type { AuditLog } from "./audit-log.ts";
export { AuditReader, type Entry, type Page } from "./reader.ts";
export type { Verification } from "./verify.ts";

export interface AuditOptions {
  /** Set to false in a process that lives for a few events: it then starts no thread to write them. */
  thread?: boolean;
  /** Told when the log can no longer be written, and with `undefined` when it can again. */
  onChange?: (failure: SallyportError | undefined) => void;
}

/**
 * Opens `postgres://…` or `sqlite:FILE`, and creates or upgrades its tables.
 *
 * @example
 * const audit = await openAuditLog("sqlite:audit.db");
 * const guard = createGuard(policy, { observer: audit });
 */
export async function openAuditLog(address: string, { thread = true, onChange }: AuditOptions = {}): Promise<AuditLog> {
  const writer = thread ? writerThread(address) : new AuditWriter(address);
  try {
    await writer.open();
  } catch (error) {
    await writer.close();
    throw error;
  }
  return new AuditLog(writer, onChange);
}
