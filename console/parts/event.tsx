import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { type Entry, type GuardEvent, type Page, request, usePolling } from "../api.ts";
import type { Parameters } from "../location.ts";
import { Await, Badge, Literal, Problem, RunLink, Verdict } from "./basics.tsx";

const LIVE_MS = 1500;
/** A page of several filters may come back empty, with more of the log behind it. */
const MOST_EMPTY_PAGES = 10;

async function loadPage(filter: Parameters, from?: number): Promise<Page> {
  const query = new URLSearchParams(Object.entries(filter) as [string, string][]);
  let page: Page = { entries: [], next: from };
  for (let tries = 0; tries < MOST_EMPTY_PAGES; tries++) {
    if (page.next !== undefined) query.set("from", String(page.next));
    page = await request(`events?${query}`);
    if (page.entries.length > 0 || page.next === undefined) break;
  }
  return page;
}

interface FeedProps {
  filter: Parameters;
  isLive: boolean;
  empty: ComponentChildren;
  onOlder?: () => void;
  children: (newestFirst: Entry[]) => ComponentChildren;
}

/** The latest events, and on request older ones. It stops following once it shows those. */
export function Feed({ filter, isLive, empty, onOlder, children }: FeedProps) {
  const [longer, setLonger] = useState<Page>();
  const [error, setError] = useState<string>();
  const latest = usePolling(JSON.stringify(filter), isLive && !longer ? LIVE_MS : 0, () => loadPage(filter));
  const extend = async ({ entries, next }: Page) => {
    onOlder?.();
    const older = await loadPage(filter, next).catch((failure: Error) => setError(failure.message));
    if (older) setLonger({ entries: [...entries, ...older.entries], next: older.next });
  };
  return (
    <Await of={{ ...latest, data: longer ?? latest.data }}>
      {(page) => (
        <>
          {page.entries.length > 0 ? children(page.entries) : empty}
          <Problem message={error} />
          {page.next !== undefined && (
            <button type="button" class="more" onClick={() => extend(page)}>
              Look further back
            </button>
          )}
        </>
      )}
    </Await>
  );
}

export function Time({ time }: { time: number }) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  const style = { timeStyle: "medium", hour12: false, dateStyle: isToday ? undefined : "short" } as const;
  return <time dateTime={date.toISOString()}>{date.toLocaleString(undefined, style)}</time>;
}

export function Outcome({ event }: { event: GuardEvent }) {
  const { status } = event.approval ?? {};
  if (event.type === "system") return <Badge tone="plain">note</Badge>;
  if (event.type !== "approval") return <Verdict action={event.action} wouldBe={event.wouldBe} />;
  return <Badge tone={event.action}>{status}</Badge>;
}

export function Subject({ event }: { event: GuardEvent }) {
  const { type, tool, route, format, note, findings = {} } = event;
  const fallback = { text: "Text", system: note, request: "Request", call: "Tool call", approval: "Tool call" }[type];
  return (
    <span class="subject">
      {tool === undefined ? (
        <span>{route ?? format ?? fallback}</span>
      ) : (
        <code>
          <Literal text={tool} />
        </code>
      )}
      {Object.values(findings).flatMap((counts) =>
        Object.entries(counts).map(([found, count]) => (
          <span key={found} class="chip">
            {found}
            {count > 1 && ` ×${count}`}
          </span>
        )),
      )}
    </span>
  );
}

export function Reasons({ reasons = [] }: Pick<GuardEvent, "reasons">) {
  return (
    <>
      {reasons.map(({ layer, rule, message }) => (
        <p key={rule} class="reason">
          <code>
            {layer}: {rule}
          </code>{" "}
          <Literal text={message} />
        </p>
      ))}
    </>
  );
}

export function Facts({ facts }: { facts: Readonly<Record<string, ComponentChildren>> }) {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{typeof value === "string" ? <Literal text={value} /> : value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function factsOf({ approval, attempts = [], consent, confidential, status, ms, type, note }: GuardEvent) {
  return {
    Approval: approval?.by && `${approval.status} by ${approval.by}`,
    Models: attempts.map(({ model, tier, outcome }) => `${model} (${tier}): ${outcome}`).join(", "),
    Tier: confidential && "confidential",
    Consent: consent,
    Status: status?.toString(),
    Note: type !== "system" && note,
    Took: ms !== undefined && (ms < 1000 ? `${ms.toFixed(ms < 10 ? 2 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`),
  };
}

export function Details({ entry: { seq, event } }: { entry: Entry }) {
  const { run, key, agent, policy } = event;
  const ids = {
    Run: run && <RunLink run={run} scope={key} />,
    Agent: agent,
    Key: key,
    Policy: policy,
    Event: String(seq),
  };
  return (
    <div class="details">
      <Reasons reasons={event.reasons} />
      <Facts facts={{ ...factsOf(event), ...ids }} />
    </div>
  );
}
