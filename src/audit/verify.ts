import type { Parameter } from "../stores/sqlite-file.ts";
import type { Database } from "./database.ts";
import { COLUMNS, type Link, linkAfter, readEnds, retentionNote, rowOf } from "./rows.ts";

const PAGE = 5000;

export interface Verification {
  /** How many events were checked. */
  readonly count: number;
  /** The last event that is sound. Keep it somewhere else, and give it to a later check as its anchor. */
  readonly head: Link;
  /** The first thing that is wrong, if anything is. */
  readonly problem?: string;
}

type Stored = Record<(typeof COLUMNS)[number], Parameter> & Link & { event: string };

/** Works the chain out again from its start. Others may write and prune meanwhile. */
export async function verify(database: Database, anchor: Link | undefined): Promise<Verification> {
  const ends = await readEnds(database);
  let head = ends.base;
  let count = 0;
  let isAnchored = anchor === undefined || isSame(anchor, head);
  let isStartExplained = head.seq === 0;
  const broken = (problem: string): Verification => ({ count, head, problem });

  while (head.seq < ends.head.seq) {
    const sql = `SELECT ${COLUMNS} FROM sallyport_events WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?`;
    const rows = await database.all<Stored>(sql, [head.seq, ends.head.seq, PAGE]);
    if (rows[0]?.seq !== head.seq + 1) {
      const { base } = await readEnds(database);
      if (base.seq <= head.seq) return broken(`Event ${head.seq + 1} has been removed.`);
      // Retention has overtaken this check.
      [head, isStartExplained] = [base, true];
      continue;
    }
    for (const row of rows) {
      const link = linkAfter(head, row.event);
      if (row.seq !== link.seq) return broken(`Event ${link.seq} has been removed.`);
      if (row.hash !== link.hash || !agrees(row, link)) return broken(`Event ${link.seq} has been changed.`);
      isStartExplained ||= row.type === "system" && JSON.parse(row.event).note === retentionNote(ends.base.seq);
      isAnchored ||= isSame(anchor!, link);
      head = link;
      count++;
    }
  }

  if (head.seq === ends.head.seq && head.hash !== ends.head.hash) return broken("The last event has been replaced.");
  if (!isStartExplained) return broken(`The events up to ${ends.base.seq} are gone, with no record of retention.`);
  const outside = `SELECT seq FROM sallyport_events WHERE seq <= (SELECT base_seq FROM sallyport_chain)
    UNION ALL SELECT seq FROM sallyport_events WHERE seq > (SELECT head_seq FROM sallyport_chain) LIMIT 1`;
  const [added] = await database.all<Link>(outside);
  if (added !== undefined) return broken(`Event ${added.seq} is not a part of the chain.`);
  if (isAnchored) return { count, head };
  if (anchor!.seq < ends.base.seq) return broken(`The log no longer reaches back to the anchor, event ${anchor!.seq}.`);
  return broken(`Event ${anchor!.seq} is not the anchor: the log has been rewritten or cut short.`);
}

const isSame = (a: Link, b: Link): boolean => a.seq === b.seq && a.hash === b.hash;

/** A changed column would hide an event from a query, and leave its hash as it was. */
function agrees(row: Stored, link: Link): boolean {
  try {
    return rowOf(link, JSON.parse(row.event), row.event).every((value, index) => value === row[COLUMNS[index]!]);
  } catch {
    return false;
  }
}
