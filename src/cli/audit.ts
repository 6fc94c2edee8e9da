import { existsSync } from "node:fs";
import { CSV_HEADER, csvLine, jsonLine } from "../audit/export.ts";
import { AuditReader, type Entry, type Filter, pagesOf } from "../audit/reader.ts";
import { FILTERS, type FilterName } from "../audit/rows.ts";
import { SPANS } from "../audit/tallies.ts";
import { EVENT_TYPES, OUTCOMES, outcomeOf } from "../core/observer.ts";
import { pseudonymOf } from "../guard/events.ts";
import { suggest } from "../policy/problems.ts";
import { resolvePolicy } from "../policy/resolve.ts";
import type { Policy } from "../policy/schema.ts";
import { sqliteFileIn } from "../policy/team-schema.ts";
import { withoutPlugins } from "./load-guard.ts";
import { loadPolicy, type PolicyFlags } from "./load-policy.ts";
import { auditAddress, openAudit } from "./services.ts";
import { print } from "./sources.ts";
import { BLOCKED, CommandError, complain, DONE } from "./status.ts";
import { table } from "./terminal.ts";

type AuditFlags = PolicyFlags & { json?: boolean } & Partial<
    Record<FilterName | "since" | "until" | "limit" | "format" | "anchor", string>
  >;

const PAGE = 2000;
const UNITS: Readonly<Record<string, number>> = { s: 1000, m: SPANS.minute, h: SPANS.hour, d: SPANS.day };

export async function audit(action: string, flags: AuditFlags): Promise<number> {
  const policy = await loadPolicy(flags);
  const address = auditAddress(policy);
  if (address === undefined) throw new CommandError("The audit log is off.");
  const file = sqliteFileIn(address);
  // Opening would make an empty log, which would verify.
  if (file !== undefined && !existsSync(file))
    throw new CommandError(`There is no audit log at ${file}. The gateway makes it when it starts.`);
  if (action === "prune") return prune(policy);
  const reader = new AuditReader(address);
  try {
    if (action === "verify") return await verify(reader, flags.anchor);
    await (action === "export" ? exportAll : query)(reader, filterOf(flags, policy), flags);
    return DONE;
  } finally {
    await reader.close();
  }
}

async function query(reader: AuditReader, filter: Filter, flags: AuditFlags): Promise<void> {
  if (!/^[1-9]\d{0,4}$/.test(flags.limit ?? ""))
    throw new CommandError("--limit must be from 1 to 99999. For more, export.");
  const limit = Number(flags.limit);
  const newest: Entry[] = [];
  for await (const entries of pagesOf(reader, { ...filter, limit: Math.min(limit, PAGE) })) {
    if (newest.push(...entries) >= limit) break;
  }
  const entries = newest.slice(0, limit).reverse();
  if (entries.length === 0) complain("no event matches");
  else if (flags.json) await print(entries.map(jsonLine).join(""));
  else await print(table([["SEQ", "TIME", "TYPE", "OUTCOME", "RULE", "RUN", "WHAT"], ...entries.map(summaryOf)]));
}

function summaryOf({ seq, event }: Entry): string[] {
  const { type, reasons, run = "", tool, route, format, approval, findings = {}, note, consent } = event;
  const found = Object.values(findings).flatMap((counts) => Object.entries(counts).map((count) => count.join("×")));
  const answer = approval && `${approval.status}${approval.by ? ` by ${approval.by}` : ""}`;
  const what = [tool ?? route ?? format, answer, ...found, consent && `consent ${consent}`, note].filter(Boolean);
  const time = new Date(event.time).toISOString().replace(/\.\d+/, "");
  return [
    String(seq),
    time,
    type,
    type === "system" ? "" : outcomeOf(event),
    reasons?.[0]?.rule ?? "",
    run,
    what.join(", "),
  ];
}

async function exportAll(reader: AuditReader, filter: Filter, { format = "jsonl" }: AuditFlags): Promise<void> {
  assertAmong("format", format, ["jsonl", "csv"]);
  if (format === "csv") await print(CSV_HEADER);
  for await (const entries of pagesOf(reader, { ...filter, limit: PAGE, oldestFirst: true }))
    await print(entries.map(format === "csv" ? csvLine : jsonLine).join(""));
}

async function verify(reader: AuditReader, given: string | undefined): Promise<number> {
  const [, seq, hash] = /^(\d{1,15}):([\da-f]{64})$/.exec(given ?? "") ?? [];
  if (given !== undefined && hash === undefined)
    throw new CommandError("--anchor must be NUMBER:HASH, as an earlier check printed it.");
  const { count, head, problem } = await reader.verify(hash === undefined ? undefined : { seq: Number(seq), hash });
  if (problem !== undefined) await print(`The chain is broken. ${problem}\n`);
  else if (count === 0) await print("The log is empty.\n");
  else await print(`The chain of ${count} events is intact.\nAnchor: ${head.seq}:${head.hash}\n`);
  return problem === undefined ? DONE : BLOCKED;
}

async function prune(policy: Policy): Promise<number> {
  const { auditDays } = resolvePolicy(policy).retention;
  const log = (await openAudit(policy, { thread: false }))!;
  const removed = await log.prune(Date.now() - auditDays * SPANS.day).finally(() => log.close());
  await print(`Removed ${removed} events older than ${auditDays} days.\n`);
  return DONE;
}

function filterOf(flags: AuditFlags, policy: Policy): Filter {
  assertAmong("type", flags.type, EVENT_TYPES);
  assertAmong("outcome", flags.outcome, OUTCOMES);
  const valuesOf = (name: FilterName, value: string) =>
    ["run", "agent", "key"].includes(name)
      ? [value, pseudonymOf(value, (text) => withoutPlugins(policy).digest(text))]
      : value;
  const named = FILTERS.flatMap((name) => (flags[name] === undefined ? [] : [[name, valuesOf(name, flags[name])]]));
  return { ...Object.fromEntries(named), since: timeOf("since", flags.since), until: timeOf("until", flags.until) };
}

function assertAmong(flag: string, value: string | undefined, choices: readonly string[]): void {
  if (value !== undefined && !choices.includes(value))
    throw new CommandError(`--${flag} has no such value. ${suggest(value, choices)}`);
}

function timeOf(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const [, amount, unit] = /^(\d{1,6})([smhd])$/.exec(text) ?? [];
  if (unit !== undefined) return Date.now() - Number(amount) * UNITS[unit]!;
  if (/^\d{4}-\d\d-\d\d/.test(text) && !Number.isNaN(Date.parse(text))) return Date.parse(text);
  throw new CommandError(`--${flag} must be an age such as 30m, 12h or 7d, or a time such as 2027-01-31T09:00Z.`);
}
