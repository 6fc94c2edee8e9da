import { hash } from "node:crypto";
import { type GuardEvent, outcomeOf } from "../core/observer.ts";
import { unavailable } from "../stores/failures.ts";
import { type Database, type Row, WHAT } from "./database.ts";

/** The columns that events are found by. Each is worked out from the event, so a check can work it out again. */
export const FILTERS = ["type", "outcome", "layer", "rule", "tool", "run", "agent", "key"] as const;
export type FilterName = (typeof FILTERS)[number];
export const COLUMNS = ["seq", "time", ...FILTERS, "event", "hash"] as const;

const LONGEST_COLUMN = 256;

/** A place in the chain. */
export interface Link {
  readonly seq: number;
  readonly hash: string;
}

/** `text` is the event's JSON, exactly as it is kept. */
export function linkAfter(previous: Link, text: string): Link {
  const seq = previous.seq + 1;
  return { seq, hash: hash("sha256", `${previous.hash}\n${seq}\n${text}`) };
}

export function rowOf({ seq, hash }: Link, event: GuardEvent, text: string): Row {
  const { time, type, tool, run, agent, key } = event;
  const { layer, rule } = event.reasons?.[0] ?? {};
  const found = [layer, rule, tool, run, agent, key].map((value) => (value === undefined ? null : columnOf(value)));
  return [seq, time, type, outcomeOf(event), ...found, text, hash];
}

/** PostgreSQL takes no NUL, no half of a pair, and no long entry in an index. */
export function columnOf(text: string): string {
  return text.slice(0, LONGEST_COLUMN).replace(/[\0\p{Surrogate}]/gu, "\uFFFD");
}

/** `base` is the last event that retention removed, and `head` the last that was written. */
export async function readEnds(database: Database): Promise<{ base: Link; head: Link }> {
  type Ends = Record<"base_seq" | "head_seq", number> & Record<"base_hash" | "head_hash", string>;
  const [ends] = await database.all<Ends>("SELECT * FROM sallyport_chain");
  if (ends === undefined) throw unavailable(WHAT, "the row that holds the ends of its chain has been removed");
  return { base: { seq: ends.base_seq, hash: ends.base_hash }, head: { seq: ends.head_seq, hash: ends.head_hash } };
}

/** What the log says when retention removes events, and what a check expects to find. */
export const retentionNote = (through: number): string => `Retention removed the events up to ${through}.`;

export async function hashAt(database: Database, seq: number): Promise<string | undefined> {
  return (await database.all<{ hash: string }>("SELECT hash FROM sallyport_events WHERE seq = ?", [seq]))[0]?.hash;
}
