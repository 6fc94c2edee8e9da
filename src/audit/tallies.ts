import { type GuardEvent, outcomeOf, type Reason } from "../core/observer.ts";
import type { Row } from "./database.ts";
import { columnOf } from "./rows.ts";

export const SPANS = { minute: 60_000, hour: 3_600_000, day: 86_400_000 } as const;

/**
 * Counts that are kept up as events are written, so that no chart has to read the events.
 *
 * | Topic     | `name`         | `tool`   | `detail`                      |
 * | --------- | -------------- | -------- | ----------------------------- |
 * | `outcome` | the outcome    |          | the rule that decided         |
 * | `finding` | its type       |          |                               |
 * | `shadow`  | layer and rule | the tool | the host that the rule named  |
 * | `tool`    | unarmed layers | the tool |                               |
 */
export type Topic = "outcome" | "finding" | "shadow" | "tool";

export interface Tally {
  start: number;
  name: string;
  tool: string;
  detail: string;
  count: number;
  /** The latest event that was counted. */
  seq: number;
}

export const TALLIES = "sallyport_tallies (topic, span, start, name, tool, detail, count, last_seq)";
export const ADD_TO_TALLY = `ON CONFLICT (topic, span, start, name, tool, detail)
  DO UPDATE SET count = sallyport_tallies.count + excluded.count, last_seq = excluded.last_seq`;

const RULES_OF_HOSTS = ["unlisted-domain", "internal-host"];

/** Sums up a batch of events. */
export class TallySheet {
  private readonly byMinute = new Map<string, Tally & { topic: Topic }>();

  add(event: GuardEvent, seq: number): void {
    const { type, tool = "", reasons = [], findings = {} } = event;
    // An answer is counted in the call that it decides.
    if (type === "system" || (type === "approval" && event.action !== "ask")) return;
    const start = startOf(event.time, SPANS.minute);
    const count = (topic: Topic, name: string, tool: string, detail: string, amount = 1) =>
      addTo(this.byMinute, { topic, start, name, tool, detail, count: amount, seq }, 0);
    const outcome = outcomeOf(event);
    count("outcome", outcome, "", outcome === "allow" ? "" : (reasons[0]?.rule ?? ""));
    for (const counts of Object.values(findings)) {
      for (const [found, amount] of Object.entries(counts)) count("finding", found, "", "", amount);
    }
    if (outcome.startsWith("would"))
      for (const reason of reasons) count("shadow", `${reason.layer} ${reason.rule}`, tool, hostIn(reason));
    // A name that is always refused may be one that a model made up.
    if (type === "call" && event.action !== "deny") count("tool", event.unarmed?.join(" ") ?? "", tool, "");
  }

  rows(): Row[] {
    return Object.values(SPANS).flatMap((span) => {
      const merged = new Map<string, Tally & { topic: Topic }>();
      for (const each of this.byMinute.values()) {
        const [name, tool, detail] = [columnOf(each.name), columnOf(each.tool), columnOf(each.detail)];
        addTo(merged, { ...each, name, tool, detail }, span);
      }
      return [...merged.values()].map((t) => [t.topic, span, t.start, t.name, t.tool, t.detail, t.count, t.seq]);
    });
  }
}

export const startOf = (time: number, span: number): number => time - (time % span);

/** With a `span`, the tally moves to the start of the one that it falls in. */
function addTo(tallies: Map<string, Tally & { topic: Topic }>, tally: Tally & { topic: Topic }, span: number): void {
  if (span > 0) tally.start = startOf(tally.start, span);
  const id = `${tally.topic}\0${tally.start}\0${tally.name}\0${tally.detail}\0${tally.tool}`;
  const known = tallies.get(id);
  if (known === undefined) tallies.set(id, tally);
  else [known.count, known.seq] = [known.count + tally.count, Math.max(known.seq, tally.seq)];
}

/** A host that was masked or cut short is no use in a policy, and gives nothing. */
function hostIn({ rule, message = "" }: Reason): string {
  return (RULES_OF_HOSTS.includes(rule) && /\((\w[\w.-]*)\);/.exec(message)?.[1]) || "";
}
