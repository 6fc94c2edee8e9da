import { outcomeOf } from "../core/observer.ts";
import type { Entry } from "./reader.ts";

export const jsonLine = (entry: Entry): string => `${JSON.stringify(entry)}\n`;

const CSV_COLUMNS: Readonly<Record<string, (entry: Entry) => unknown>> = {
  seq: ({ seq }) => seq,
  time: ({ event }) => new Date(event.time).toISOString(),
  type: ({ event }) => event.type,
  outcome: ({ event }) => outcomeOf(event),
  layer: ({ event }) => event.reasons?.[0]?.layer,
  rule: ({ event }) => event.reasons?.[0]?.rule,
  message: ({ event }) => event.reasons?.[0]?.message ?? event.note,
  tool: ({ event }) => event.tool,
  run: ({ event }) => event.run,
  agent: ({ event }) => event.agent,
  key: ({ event }) => event.key,
  route: ({ event }) => event.route,
  consent: ({ event }) => event.consent,
  approval: ({ event }) => event.approval?.status,
  by: ({ event }) => event.approval?.by,
  findings: ({ event }) => JSON.stringify(event.findings),
  policy: ({ event }) => event.policy,
  hash: ({ hash }) => hash,
};

export const CSV_HEADER = `${Object.keys(CSV_COLUMNS)}\r\n`;

export function csvLine(entry: Entry): string {
  return `${Object.values(CSV_COLUMNS).map((read) => cellOf(String(read(entry) ?? "")))}\r\n`;
}

/** A spreadsheet runs a cell that starts like a formula, even in quotes, unless an apostrophe comes first. */
function cellOf(text: string): string {
  const inert = /^[\s=+\-@＝＋－＠]/.test(text) ? `'${text}` : text;
  return /^[\w.:-]*$/.test(inert) ? inert : `"${inert.replaceAll('"', '""')}"`;
}
