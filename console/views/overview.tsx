import { type Overview, usePolling } from "../api.ts";
import { linkTo } from "../location.ts";
import { Await, Card, Heading, NoTraffic, number, RangePicker, type ViewProps } from "../parts/basics.tsx";
import { type Series, StackedBars } from "../parts/chart.tsx";

const DAY_MS = 86_400_000;
const RULES_SHOWN = 7;
const OUTCOMES = [
  { outcome: "allow", name: "Allowed", colour: "allow" },
  { outcome: "ask", name: "Needed approval", colour: "ask" },
  { outcome: "deny", name: "Denied", colour: "deny" },
  { outcome: "would-ask", name: "Would ask", colour: "series-5" },
  { outcome: "would-deny", name: "Would deny", colour: "shadow" },
];

const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

export function OverviewView({ parameters: { range = "day" } }: ViewProps) {
  const overview = usePolling<Overview>(`overview?${new URLSearchParams({ range })}`, 5000);
  return (
    <>
      <Heading title="Overview" lead="Requests, tool calls and texts, and the rules that held them.">
        <RangePicker view="overview" range={range} />
      </Heading>
      <Await of={overview}>
        {(data) => (data.outcomes.length === 0 ? <NoTraffic title="Nothing in this period" /> : <Charts {...data} />)}
      </Await>
    </>
  );
}

function Charts({ since, span, count, outcomes, findings }: Overview) {
  // The log's days are those of UTC.
  const format = new Intl.DateTimeFormat(
    undefined,
    span < DAY_MS ? { timeStyle: "short", hourCycle: "h23" } : { month: "short", day: "numeric", timeZone: "UTC" },
  );
  const labels = Array.from({ length: count }, (_, bar) => format.format(since + bar * span));
  const valuesOf = (matches: (row: Overview["outcomes"][number]) => boolean) => {
    const values = labels.map(() => 0);
    for (const row of outcomes.filter(matches)) values[Math.min((row.start - since) / span, count - 1)]! += row.count;
    return values;
  };
  const byOutcome = OUTCOMES.map((each) => ({ ...each, values: valuesOf(({ outcome }) => outcome === each.outcome) }));
  const rules = [...new Set(outcomes.flatMap(({ rule }) => rule || []))]
    .map((name) => ({ name, values: valuesOf(({ rule }) => rule === name) }))
    .sort((a, b) => sum(b.values) - sum(a.values))
    .map((each, rank) => ({ ...each, colour: `series-${Math.min(rank, RULES_SHOWN)}` }));

  return (
    <>
      <div class="tiles">
        {byOutcome.map(({ outcome, name, colour, values }) => (
          <a key={outcome} class="card" href={linkTo("decisions", { outcome })}>
            <span>
              <i class={`dot ${colour}`} /> {name}
            </span>
            <strong>{number(sum(values))}</strong>
          </a>
        ))}
      </div>
      <div class="columns wide">
        <Card title="By rule">
          <StackedBars title="Decisions by rule" labels={labels} series={rules} />
        </Card>
        <Ranking title="Rules" none="No rule fired." rows={rules} link={(rule) => linkTo("decisions", { rule })} />
        <Card title="By outcome">
          <StackedBars title="Decisions by outcome" labels={labels} series={byOutcome} />
        </Card>
        <Ranking
          title="Found in text"
          none="Nothing was found."
          rows={findings.map(({ type, count }) => ({ name: type, colour: "series-0", values: [count] }))}
        />
      </div>
    </>
  );
}

interface RankingProps {
  title: string;
  none: string;
  rows: readonly Series[];
  link?: (name: string) => string;
}

function Ranking({ title, none, rows, link }: RankingProps) {
  return (
    <Card title={title}>
      {rows.length === 0 && <p class="muted">{none}</p>}
      <ul class="ranking">
        {rows.map(({ name, colour, values }) => (
          <li key={name}>
            <i class={`dot ${colour}`} />
            <code>{link ? <a href={link(name)}>{name}</a> : name}</code>
            <span>{number(sum(values))}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
