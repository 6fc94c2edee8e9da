import { stringify } from "yaml";
import type { ToolCoverage } from "../../airlock/airlock.ts";
import { RULES } from "../../airlock/rules/index.ts";
import { RuleBook } from "../../airlock/rules/rule-book.ts";
import { SPANS, startOf, type Tally } from "../../audit/tallies.ts";
import type { Reading } from "../../audit/thread.ts";
import { LAYERS } from "../../core/decision.ts";
import type { Guard } from "../../guard/guard.ts";
import type { ResolvedPolicy } from "../../policy/schema.ts";
import { HttpError } from "../http-error.ts";

const RANGES = new Map([
  ["hour", { span: SPANS.minute, count: 60 }],
  ["day", { span: SPANS.hour, count: 24 }],
  ["week", { span: SPANS.day, count: 7 }],
  ["month", { span: SPANS.day, count: 30 }],
]);
const MOST_ROWS = 200;

function periodOf(range: string): { span: number; count: number; since: number } {
  const period = RANGES.get(range);
  if (period === undefined)
    throw new HttpError(400, "bad_input", `"range" must be one of: ${[...RANGES.keys()].join(", ")}.`);
  return { ...period, since: startOf(Date.now(), period.span) - (period.count - 1) * period.span };
}

export interface Overview {
  since: number;
  span: number;
  count: number;
  outcomes: { start: number; outcome: string; rule: string; count: number }[];
  findings: { type: string; count: number }[];
}

export async function overview(audit: Reading, range: string): Promise<Overview> {
  const period = periodOf(range);
  const outcomes = await audit.series("outcome", period.span, period.since);
  const findings = await audit.totals("finding", period.span, period.since, MOST_ROWS);
  return {
    ...period,
    outcomes: outcomes.map(({ start, name, detail, count }) => ({ start, outcome: name, rule: detail, count })),
    findings: findings.map(({ name, count }) => ({ type: name, count })),
  };
}

export interface ShadowCase {
  layer: string;
  rule: string;
  tool: string;
  host: string;
  count: number;
  problem: string;
  /** YAML to merge into the policy. Absent where no setting allows the case. */
  allow?: string;
  /** The setting lifts the rule for every tool, and not only for this case. */
  isBroad: boolean;
}

export async function shadowReport(
  audit: Reading,
  policy: ResolvedPolicy,
  range: string,
): Promise<{ cases: ShadowCase[] }> {
  const { span, since } = periodOf(range);
  return { cases: (await audit.totals("shadow", span, since, MOST_ROWS)).map((tally) => caseOf(tally, policy)) };
}

function caseOf({ name, tool, detail: host, count }: Tally, policy: ResolvedPolicy): ShadowCase {
  const [layer, rule] = [name.slice(0, name.indexOf(" ")), name.slice(name.indexOf(" ") + 1)];
  const known = layer === "text" ? undefined : RULES.find(({ id }) => id === rule);
  const narrow = known && narrowSetting(rule, tool, host, policy);
  const broad = known ? !known.fixed && { airlock: { rules: { [rule]: "allow" } } } : scannerSetting(rule, policy);
  const setting = narrow ?? broad;
  return {
    layer,
    rule,
    tool,
    host,
    count,
    problem: known
      ? `${known.problem.replace("{}", host && ` (${host})`)}.`
      : "This scanner would have blocked a text.",
    allow: setting ? stringify(setting).trimEnd() : undefined,
    isBroad: narrow === undefined,
  };
}

/** A list in a policy replaces the one before it, so each comes whole. */
function narrowSetting(
  rule: string,
  tool: string,
  host: string,
  { tools, airlock }: ResolvedPolicy,
): object | undefined {
  const added = (list: readonly string[] | undefined, item: string) => [...new Set([...(list ?? []), item])];
  const hosts = (key: "allowHosts" | "allowDomains", name: string) => ({
    airlock: { exfiltration: { [key]: added(airlock.exfiltration[key], name) } },
  });
  if (rule === "unlisted-domain" && host.includes(".")) return hosts("allowDomains", host);
  if (rule === "internal-host" && host !== "") return hosts("allowHosts", host);
  // A model chose the name, and `*` in it would allow every tool.
  if (!/^[\w./:-]+$/.test(tool)) return undefined;
  const allow = tools.allow && added(tools.allow, tool);
  if (rule === "unlisted-tool") return { tools: { allow } };
  if (rule === "irreversible-tool") return { tools: { reversible: added(tools.reversible, tool) } };
  const isAsked = rule === "ask-tool" && tools.ask.includes(tool);
  return isAsked ? { tools: { ask: tools.ask.filter((each) => each !== tool), allow } } : undefined;
}

function scannerSetting(id: string, { scanners }: ResolvedPolicy): object | undefined {
  if (id.startsWith("unscanned.")) return { unscanned: { [id.slice("unscanned.".length)]: "pass" } };
  const key = Object.keys(scanners).find((name) => name.toLowerCase() === id.replaceAll("-", "").toLowerCase());
  if (key === undefined || key === "wasm") return undefined;
  return { scanners: { [key]: key.startsWith("injection") ? { action: "flag" } : { enabled: false } } };
}

export interface Coverage {
  /** `calls` is for the last week. A layer that some of those lacked is `unarmed`. */
  tools: (ToolCoverage & { calls: number })[];
}

/** A gateway learns of tools from requests, so those that were called join those that the policy lists. */
export async function coverage(audit: Reading | undefined, guard: Guard): Promise<Coverage> {
  const { span, since } = periodOf("week");
  const rules = new RuleBook(guard.policy);
  const tools = new Map<string, Coverage["tools"][number]>();
  for (const { tool, name, count } of (await audit?.totals("tool", span, since, 4 * MOST_ROWS)) ?? []) {
    const modes = Object.fromEntries(LAYERS.slice(1).map((layer) => [layer, rules.modeOf(layer)]));
    const row = tools.get(tool) ?? { tool, calls: 0, layers: modes as ToolCoverage["layers"] };
    for (const layer of name.split(" ") as (keyof ToolCoverage["layers"])[])
      if (layer in row.layers && row.layers[layer] !== "off") row.layers[layer] = "unarmed";
    tools.set(tool, { ...row, calls: row.calls + count });
  }
  const listed = guard.coverage().filter(({ tool }) => !tools.has(tool));
  return { tools: [...tools.values(), ...listed.map((each) => ({ ...each, calls: 0 }))] };
}
