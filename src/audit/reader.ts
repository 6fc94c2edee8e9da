import type { GuardEvent } from "../core/observer.ts";
import type { Parameter } from "../stores/sqlite-file.ts";
import { columnOf, FILTERS, type FilterName, type Link, readEnds } from "./rows.ts";
import { Tables } from "./tables.ts";
import { startOf, type Tally, type Topic } from "./tallies.ts";
import { type Verification, verify } from "./verify.ts";

export interface Entry extends Link {
  readonly event: GuardEvent;
}

/** A list matches any of its values. Times are in milliseconds since 1970. */
export type Filter = { readonly [Name in FilterName]?: string | readonly string[] } & {
  readonly since?: number;
  readonly until?: number;
};

export interface PageRequest extends Filter {
  readonly limit: number;
  /** The `next` of the page before. */
  readonly from?: number;
  readonly oldestFirst?: boolean;
}

export interface Page {
  readonly entries: Entry[];
  /** Absent at the end of the log. A page may be short, or empty, and still have one. */
  readonly next?: number;
}

/** No one index serves several filters, so a page of those looks through this many events at most. */
const STRETCH = 100_000;

export class AuditReader extends Tables {
  page(request: PageRequest): Promise<Page> {
    return this.use(async (database) => {
      const { limit, oldestFirst } = request;
      const { base, head } = await readEnds(database);
      const { tests, parameters } = conditionsOf(request);
      const isIndexed = tests.length === 0 || (tests.length === 1 && tests[0]!.endsWith(" = ?"));
      const reach = isIndexed ? Infinity : STRETCH - 1;
      const from = request.from ?? (oldestFirst ? base.seq + 1 : head.seq);
      const [low, high] = oldestFirst
        ? [from, Math.min(from + reach, head.seq)]
        : [Math.max(from - reach, base.seq + 1), from];
      const where = [...tests, "seq BETWEEN ? AND ?"].join(" AND ");
      const sql = `SELECT seq, hash, event FROM sallyport_events WHERE ${where} ORDER BY seq ${oldestFirst ? "" : "DESC"} LIMIT ?`;
      const rows = await database.all<Link & { event: string }>(sql, [...parameters, low, high, limit]);
      const reached = rows.length === limit ? rows.at(-1)!.seq : oldestFirst ? high : low;
      const next = oldestFirst ? reached + 1 : reached - 1;
      return {
        entries: rows.map(({ seq, hash, event }) => ({ seq, hash, event: JSON.parse(event) })),
        next: next > base.seq && next <= head.seq ? next : undefined,
      };
    });
  }

  /** One count for each span since that time. */
  series(topic: Topic, span: number, since: number): Promise<Tally[]> {
    const sql = `SELECT start, name, tool, detail, count, last_seq AS seq FROM sallyport_tallies
      WHERE topic = ? AND span = ? AND start >= ? ORDER BY start`;
    return this.use((database) => database.all(sql, [topic, span, startOf(since, span)]));
  }

  /** The largest sums over that time. */
  totals(topic: Topic, span: number, since: number, limit: number): Promise<Tally[]> {
    const sql = `SELECT max(start) AS start, name, tool, detail, sum(count) AS count, max(last_seq) AS seq
      FROM sallyport_tallies WHERE topic = ? AND span = ? AND start >= ?
      GROUP BY name, tool, detail ORDER BY 5 DESC, name, tool, detail LIMIT ?`;
    return this.use((database) => database.all(sql, [topic, span, startOf(since, span), limit]));
  }

  /** `anchor` is a head that an earlier check gave, and that was kept elsewhere. */
  verify(anchor?: Link): Promise<Verification> {
    return this.use((database) => verify(database, anchor));
  }
}

/** Every event that matches, a page at a time. */
export async function* pagesOf(reader: Pick<AuditReader, "page">, request: PageRequest): AsyncGenerator<Entry[]> {
  let { from } = request;
  do {
    const page = await reader.page({ ...request, from });
    yield page.entries;
    from = page.next;
  } while (from !== undefined);
}

function conditionsOf(filter: Filter): { tests: string[]; parameters: Parameter[] } {
  const tests: string[] = [];
  const parameters: Parameter[] = [];
  for (const name of FILTERS) {
    const values = [filter[name] ?? []].flat();
    if (values.length === 0) continue;
    tests.push(values.length === 1 ? `${name} = ?` : `${name} IN (${values.map(() => "?")})`);
    parameters.push(...values.map(columnOf));
  }
  for (const [test, time] of [
    ["time >= ?", filter.since],
    ["time < ?", filter.until],
  ] as const) {
    if (time === undefined) continue;
    tests.push(test);
    parameters.push(time);
  }
  return { tests, parameters };
}
