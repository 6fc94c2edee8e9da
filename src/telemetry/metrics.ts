import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { type GuardEvent, type Observer, outcomeOf } from "../core/observer.ts";

const SECONDS = [0.0001, 0.001, 0.005, 0.025, 0.1, 0.5, 1, 2.5, 10, 30, 120];

/** Prometheus metrics. Every label comes from the policy or the code, so their number is bounded and none is a user's. */
export class Metrics implements Observer {
  readonly registry: Registry;
  private readonly events: Counter;
  private readonly rules: Counter;
  private readonly findings: Counter;
  private readonly approvals: Counter;
  private readonly attempts: Counter;
  private readonly tokens: Counter;
  private readonly cents: Counter;
  private readonly consents: Counter;
  private readonly durations: Histogram;

  constructor(registry = new Registry()) {
    const registers = [registry];
    const counter = (name: string, help: string, ...labelNames: string[]) =>
      new Counter({ name: `sallyport_${name}_total`, help, labelNames, registers });
    this.registry = registry;
    this.events = counter("decisions", "Requests, tool calls and texts, by outcome.", "type", "outcome");
    this.rules = counter("rule_hits", "Rules that decided an outcome.", "layer", "rule", "outcome");
    this.findings = counter("findings", "Values and passages found in text.", "direction", "type");
    this.approvals = counter("approvals", "Calls that waited, by how that ended.", "status");
    this.attempts = counter("upstream_attempts", "Calls of models.", "model", "tier", "outcome");
    this.tokens = counter("tokens", "Tokens that models used.", "model");
    this.cents = counter("cost_cents", "What priced models cost.", "model");
    this.consents = counter("consents", "Requests with consent to cross tiers.", "use");
    const help = "How long requests and inspections took, with the wait for a model or a person.";
    this.durations = new Histogram({
      name: "sallyport_duration_seconds",
      help,
      labelNames: ["type"],
      buckets: SECONDS,
      registers,
    });
  }

  record(event: GuardEvent): void {
    const { type, reasons, findings, approval, attempts = [], consent, ms } = event;
    if (type === "system" || type === "approval") return;
    const outcome = outcomeOf(event);
    this.events.inc({ type, outcome });
    if (reasons !== undefined) this.rules.inc({ layer: reasons[0]!.layer, rule: reasons[0]!.rule, outcome });
    if (ms !== undefined) this.durations.observe({ type }, ms / 1000);
    if (approval !== undefined) this.approvals.inc({ status: approval.status });
    if (consent !== undefined) this.consents.inc({ use: consent });
    for (const [direction, counts] of Object.entries(findings ?? {})) {
      for (const [type, count] of Object.entries(counts)) this.findings.inc({ direction, type }, count);
    }
    for (const { model, tier, outcome, tokens = 0, costCents = 0 } of attempts) {
      this.attempts.inc({ model, tier, outcome });
      // An upstream can report any number, and a counter takes only these.
      if (tokens > 0 && tokens < Infinity) this.tokens.inc({ model }, tokens);
      if (costCents > 0 && costCents < Infinity) this.cents.inc({ model }, costCents);
    }
  }

  /** `read` is called at each scrape. */
  gauge(name: string, help: string, read: () => number): void {
    const gauge: Gauge = new Gauge({
      name: `sallyport_${name}`,
      help,
      registers: [this.registry],
      collect: () => gauge.set(read()),
    });
  }

  /** Adds memory, processor time and the delay of the event loop. */
  watchProcess(): void {
    collectDefaultMetrics({ register: this.registry });
  }
}
