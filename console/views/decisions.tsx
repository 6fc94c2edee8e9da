import { useEffect, useState } from "preact/hooks";
import type { Entry } from "../api.ts";
import { goTo, linkTo } from "../location.ts";
import { Empty, Heading, Literal, NoTraffic, type ViewProps } from "../parts/basics.tsx";
import { Details, Feed, Outcome, Subject, Time } from "../parts/event.tsx";

const CHOICES = {
  outcome: ["allow", "ask", "deny", "would-ask", "would-deny"],
  type: ["call", "request", "text", "approval", "system"],
};
const FIELDS = ["rule", "tool", "run", "agent", "key"];

export function Decisions({ parameters: filter }: ViewProps) {
  const [isLive, setLive] = useState(true);
  const [restarts, setRestarts] = useState(0);
  const isFiltered = Object.keys(filter).length > 0;
  const change = ({ target }: Event) => {
    const { name, value } = target as HTMLInputElement;
    goTo("decisions", { ...filter, [name]: value.trim() });
  };
  const toggle = () => {
    if (!isLive) setRestarts(restarts + 1);
    setLive(!isLive);
  };
  const noMatch = (
    <Empty title="Nothing matches">
      <p>Each filter must match a whole name.</p>
      <a href={linkTo("decisions")}>Clear the filters</a>
    </Empty>
  );
  const key = JSON.stringify(filter);

  return (
    <>
      <Heading title="Decisions" lead="What the guard decided, on every replica. Arguments and texts are never kept.">
        <button type="button" class={isLive ? "live" : ""} onClick={toggle}>
          {isLive ? "Live: pause" : "Paused: resume"}
        </button>
      </Heading>
      <div class="filters">
        {Object.entries(CHOICES).map(([name, choices]) => (
          <label key={name}>
            {name}
            <select name={name} value={filter[name] ?? ""} onChange={change}>
              <option value="">any</option>
              {choices.map((choice) => (
                <option key={choice}>{choice}</option>
              ))}
            </select>
          </label>
        ))}
        {FIELDS.map((name) => (
          <Field key={name} name={name} applied={filter[name] ?? ""} onChange={change} />
        ))}
      </div>
      <Feed
        key={key + restarts}
        filter={filter}
        isLive={isLive}
        onOlder={() => setLive(false)}
        empty={isFiltered ? noMatch : <NoTraffic title="No decisions yet" />}
      >
        {(entries) => (
          <>
            <div class="card list">
              <div class="row head" aria-hidden="true">
                {["Time", "Outcome", "Subject", "Rule", "Run"].map((name) => (
                  <span key={name}>{name}</span>
                ))}
              </div>
              {entries.map((entry) => (
                <Row key={entry.seq} entry={entry} onOpen={() => setLive(false)} />
              ))}
            </div>
            {!isFiltered && entries.every(({ event }) => event.type === "system") && (
              <NoTraffic title="No decisions yet" />
            )}
          </>
        )}
      </Feed>
    </>
  );
}

/** Keeps what is being typed while the list around it refreshes. */
function Field({ name, applied, onChange }: { name: string; applied: string; onChange: (event: Event) => void }) {
  const [typed, setTyped] = useState(applied);
  useEffect(() => setTyped(applied), [applied]);
  return (
    <label>
      {name}
      <input
        name={name}
        value={typed}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        placeholder="any"
        spellcheck={false}
        onChange={onChange}
      />
    </label>
  );
}

/** Opening a row pauses the list, which would otherwise push it out of sight. */
function Row({ entry, onOpen }: { entry: Entry; onOpen: () => void }) {
  const { event } = entry;
  return (
    <details onToggle={({ currentTarget }) => currentTarget.open && onOpen()}>
      <summary class="row">
        <Time time={event.time} />
        <span>
          <Outcome event={event} />
        </span>
        <Subject event={event} />
        <code>{event.reasons?.[0]?.rule}</code>
        <span class="muted">
          <Literal text={event.run} />
        </span>
      </summary>
      <Details entry={entry} />
    </details>
  );
}
