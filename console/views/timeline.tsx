import { linkTo } from "../location.ts";
import { Empty, Heading, Literal, type ViewProps } from "../parts/basics.tsx";
import { Facts, Feed, factsOf, Outcome, Reasons, Subject, Time } from "../parts/event.tsx";

export function Timeline({ parameters: { run = "", key = "" } }: ViewProps) {
  const empty = (
    <Empty title="This run has no events">
      <p>A client names its run in the header x-sallyport-run.</p>
    </Empty>
  );
  return (
    <>
      <Heading
        title={["Run ", <Literal key="run" text={run} />]}
        lead="One conversation or task, from its first event to its last."
      >
        <a href={linkTo("decisions", { run, key })}>Filter its decisions</a>
      </Heading>
      <Feed key={`${key} ${run}`} filter={{ run, key }} isLive empty={empty}>
        {(entries) => (
          <ol class="card timeline">
            {entries.toReversed().map(({ seq, event }) => (
              <li key={seq} class={event.wouldBe ? "shadow" : event.action}>
                <Time time={event.time} />
                <div>
                  <p>
                    <Subject event={event} /> <Outcome event={event} />
                  </p>
                  {event.approval?.by === undefined && <Reasons reasons={event.reasons} />}
                  <Facts facts={{ Agent: event.agent, ...factsOf(event) }} />
                </div>
              </li>
            ))}
          </ol>
        )}
      </Feed>
    </>
  );
}
