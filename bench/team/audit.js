import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openAuditLog } from "../../dist/audit.js";
import { requestOf } from "../gateway/load.js";
import { median, printTable } from "../measure.js";
import { samplesOf, TEXTS } from "../texts.js";
import { compare, TOKEN, withGateways } from "./rig.js";

const EVENTS = 1_000_000;
const MONTH_MS = 30 * 86_400_000;

/** Give the address of an empty PostgreSQL database to measure that in place of SQLite. */
export function audit([postgres]) {
  return withGateways(async (folder, serve) => {
    const file = join(folder, "audit.db");
    const address = postgres ?? `sqlite:${file}`;
    await fill(address);
    if (postgres === undefined) console.log(`They take ${Math.round(statSync(file).size / EVENTS)} bytes each.`);
    const audited = await serve({ SALLYPORT_AUDIT: address });
    await queries(audited);
    await cost([await serve({ SALLYPORT_AUDIT: "off" }), audited]);
  });
}

/** Half are requests and half are calls of 40 tools by 20 agents. One call in ten is held, or would have been. */
function eventAt(index, start) {
  const [run, agent] = [`run-${Math.floor(index / 20)}`, `agent-${Math.floor(index / 20) % 20}`];
  const common = {
    time: start + Math.floor((index / EVENTS) * MONTH_MS),
    run,
    agent,
    key: "app",
    policy: "0".repeat(16),
  };
  if (index % 2 === 0) {
    const attempts = [{ model: "cloud/mock", tier: "frontier", outcome: "answered", tokens: 900 }];
    return { ...common, type: "request", action: "allow", status: 200, attempts, findings: { input: { EMAIL: 1 } } };
  }
  const call = { ...common, type: "call", action: "allow", tool: `tool_${(index % 79) >> 1}`, ms: 0.01 };
  if (index % 20 !== 1) return call;
  const message = `The call contacts a host outside allowDomains (site${index % 23}.example); use a listed domain.`;
  const reasons = [
    { layer: "exfiltration", rule: index % 3 ? "unlisted-domain" : `rule-${index % 11}`, score: 85, message },
  ];
  return { ...call, reasons, ...(index % 40 === 1 ? { action: "deny" } : { wouldBe: "deny" }) };
}

async function fill(address) {
  const log = await openAuditLog(address);
  const [start, started] = [Date.now() - MONTH_MS, performance.now()];
  for (let index = 0; index < EVENTS; index++) {
    log.record(eventAt(index, start))?.catch(() => {});
    while (log.queued >= 2000) await log.flush().catch(() => sleep(50));
  }
  await log.close();
  console.log(`\nWrote ${EVENTS} events, ${Math.round((1000 * EVENTS) / (performance.now() - started))} a second.`);
}

async function queries(origin) {
  // Until this client and the gateway have started up.
  await fetch(`${origin}/readyz`).then(() => sleep(1000));
  const rows = [];
  for (const path of [
    "events",
    "events?outcome=deny",
    "events?run=run-7",
    "events?rule=none",
    "events?run=run-7&key=app",
    "events?outcome=deny&tool=tool_3",
    "events?type=request&outcome=allow&key=app&rule=none",
    "events?type=request&tool=tool_3",
    ...["hour", "day", "month"].map((range) => `overview?range=${range}`),
    "shadow?range=month",
    "coverage",
  ]) {
    const times = [];
    for (let round = 0; round < 6; round++) {
      const started = performance.now();
      const response = await fetch(`${origin}/console/api/${path}`, { headers: { authorization: `Bearer ${TOKEN}` } });
      const body = await response.text();
      if (!response.ok) throw new Error(`${path} answered: ${body}`);
      times.push(performance.now() - started);
    }
    rows.push([path, ...[times[0], median(times.slice(1))].map((ms) => ms.toFixed(0))]);
  }
  printTable(`Milliseconds for a console query over ${EVENTS} events`, ["Query", "First", "Median of 5 more"], rows);
}

async function cost(origins) {
  const requests = (headers) =>
    samplesOf(TEXTS.prose(), 2000).map((text) => {
      const messages = [{ role: "user", content: headers ? `I am ida@example.org. ${text}` : text }];
      return requestOf(JSON.stringify({ model: "mock", messages }), headers);
    });
  const named = { "x-sallyport-run": "one", "x-sallyport-agent": "bot" };
  printTable(
    "Requests a second, on 16 connections",
    ["2,000 characters", "Not audited", "Audited"],
    [
      ["Prose", ...(await compare(origins, requests()))],
      ["With a finding, a run and an agent", ...(await compare(origins, requests(named)))],
    ],
  );
}
