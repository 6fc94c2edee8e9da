import type { GuardEvent } from "../core/observer.ts";
import type { Database } from "./database.ts";
import { COLUMNS, hashAt, type Link, linkAfter, readEnds, retentionNote, rowOf } from "./rows.ts";
import { Tables } from "./tables.ts";
import { ADD_TO_TALLY, SPANS, TALLIES, TallySheet } from "./tallies.ts";

const EVENTS = `sallyport_events (${COLUMNS})`;
const REMOVED_AT_ONCE = 5000;
/** Charts of a longer time use longer spans. */
const FINE_TALLIES_MS = 2 * SPANS.day;

export class AuditWriter extends Tables {
  /** A batch whose commit may have succeeded without our hearing of it. */
  private attempt: { readonly batch: number; readonly head: Link } | undefined;

  /** `texts` are events, as JSON. Giving the same `batch` again after a failure writes it once. */
  append(batch: number, texts: readonly string[]): Promise<void> {
    return this.use((database) =>
      database.exclusively(async () => {
        const { attempt } = this;
        if (attempt?.batch === batch && (await hashAt(database, attempt.head.seq)) === attempt.head.hash) return;
        this.attempt = { batch, head: await extend(database, texts) };
      }),
    );
  }

  /** Removes some of the events from before that time, oldest first, and says so in the log. Gives their number. */
  prune(before: number): Promise<number> {
    return this.use((database) =>
      database.exclusively(async () => {
        const oldest = "SELECT seq, hash, time FROM sallyport_events ORDER BY seq LIMIT ?";
        const rows = await database.all<Link & { time: number }>(oldest, [REMOVED_AT_ONCE]);
        const { base } = await readEnds(database);
        // Stopping at a gap keeps retention from covering up an event that was removed by hand.
        const kept = rows.findIndex(({ time, seq }, index) => time >= before || seq !== base.seq + index + 1);
        const last = kept < 0 ? rows.at(-1) : rows[kept - 1];
        if (last === undefined) {
          await pruneTallies(database, before);
          return 0;
        }
        await database.all("DELETE FROM sallyport_events WHERE seq <= ?", [last.seq]);
        await database.all("UPDATE sallyport_chain SET base_seq = ?, base_hash = ?", [last.seq, last.hash]);
        await extend(database, [JSON.stringify(systemEvent(retentionNote(last.seq)))]);
        return last.seq - base.seq;
      }),
    );
  }
}

export function systemEvent(note: string, policy?: string): GuardEvent {
  return { time: Date.now(), type: "system", action: "allow", note, policy };
}

/** Gives the new head. */
async function extend(database: Database, texts: readonly string[]): Promise<Link> {
  let { head } = await readEnds(database);
  const sheet = new TallySheet();
  const rows = texts.map((text) => {
    const event: GuardEvent = JSON.parse(text);
    head = linkAfter(head, text);
    sheet.add(event, head.seq);
    return rowOf(head, event, text);
  });
  await database.insert(EVENTS, rows);
  await database.insert(TALLIES, sheet.rows(), ADD_TO_TALLY);
  await database.all("UPDATE sallyport_chain SET head_seq = ?, head_hash = ?", [head.seq, head.hash]);
  return head;
}

async function pruneTallies(database: Database, before: number): Promise<void> {
  const old = "DELETE FROM sallyport_tallies WHERE start + span <= ? OR (span < ? AND start < ?)";
  await database.all(old, [before, SPANS.day, Date.now() - FINE_TALLIES_MS]);
}
