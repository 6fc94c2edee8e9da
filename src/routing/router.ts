import { SallyportError } from "../core/errors.ts";
import type { Health } from "./health.ts";
import type { Plan } from "./plan.ts";
import { isConfidential, type TieredModel, TierRefusal } from "./tiers.ts";

/** How the router reaches models. It does no I/O itself. */
export interface ModelCaller<Model, Answer> {
  /** Resolves before any of the answer has gone to the client. A judge is given the `drafts` to merge. */
  ask(model: Model, drafts?: readonly Answer[]): Promise<Answer>;
  /** A whole answer, for a judge to read. */
  draft(model: Model): Promise<Answer>;
  /** Resolves once the answer has said something, or has ended without. */
  isEmpty(answer: Answer): Promise<boolean>;
  cancelAllBut(answer: Answer): void;
  /** For a failure that another model might not have. A refusal of the request is none. */
  outageOf(error: unknown): { retryAfterMs?: number | undefined } | undefined;
  healthKey(model: Model): string;
}

/** Every model of a route has asked to be left alone for a while. */
export class AllResting extends SallyportError {
  readonly retryAfterMs: number;

  constructor(retryAfterMs: number) {
    super("UPSTREAM_FAILED", "Every model of this route has asked for a pause.");
    this.retryAfterMs = retryAfterMs;
  }
}

/** Takes one request through its plan: fusion first, then failover. */
export class Router<Model extends TieredModel, Answer> {
  private readonly plan: Plan<Model>;
  private readonly caller: ModelCaller<Model, Answer>;
  private readonly health: Health;

  constructor(plan: Plan<Model>, caller: ModelCaller<Model, Answer>, health: Health) {
    this.plan = plan;
    this.caller = caller;
    this.health = health;
  }

  /** Throws the first refusal, or else the last outage. */
  async answer(): Promise<Answer> {
    const { first, fallback } = this.plan;
    // With nowhere else to go, pausing is the client's business.
    if (first.length + fallback.length === 1) return this.caller.ask(this.admitted(first[0] ?? fallback[0]!));
    let outage: unknown;
    for (const models of this.turns()) {
      try {
        return await this.askTogether(models);
      } catch (error) {
        if (this.caller.outageOf(error) === undefined) throw error;
        outage = error;
      }
    }
    throw outage ?? new AllResting(Math.min(...[...first, ...fallback].map((model) => this.waitMs(model))));
  }

  /** The groups of models to try, in order. Those that keep failing come last. */
  private *turns(): Generator<readonly Model[]> {
    const putOff: Model[] = [];
    for (const group of [this.plan.first, ...this.plan.fallback.map((model) => [model])]) {
      const willing = group.filter((model) => this.waitMs(model) === 0);
      const healthy = willing.filter((model) => !this.health.isFailing(this.caller.healthKey(model)));
      putOff.push(...willing.filter((model) => !healthy.includes(model)));
      if (healthy.length > 0) yield healthy;
    }
    for (const model of putOff) yield [model];
  }

  private askTogether(models: readonly Model[]): Promise<Answer> {
    const { judge } = this.plan;
    if (models.length === 1) return this.attempt(models[0]!, (model) => this.caller.ask(model));
    return judge === undefined || this.waitMs(judge) > 0 ? this.race(models) : this.merge(models, judge);
  }

  private async race(models: readonly Model[]): Promise<Answer> {
    const empty: Answer[] = [];
    const goodAnswer = async (model: Model) => {
      const answer = await this.caller.ask(model);
      return { answer, isEmpty: await this.caller.isEmpty(answer) };
    };
    const runners = models.map(async (model) => {
      const { answer, isEmpty } = await this.attempt(model, goodAnswer);
      if (!isEmpty) return answer;
      empty.push(answer);
      throw new RangeError("An empty answer wins only if there is no other.");
    });
    const winner = await Promise.any(runners).catch(
      ({ errors }: AggregateError) => empty[0] ?? Promise.reject(this.worstOf(errors)),
    );
    this.caller.cancelAllBut(winner);
    return winner;
  }

  private async merge(models: readonly Model[], judge: Model): Promise<Answer> {
    const results = await Promise.allSettled(
      models.map((each) => this.attempt(each, (model) => this.caller.draft(model))),
    );
    const drafts = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
    if (drafts.length === 0) throw this.worstOf(results.map((result) => (result as PromiseRejectedResult).reason));
    return this.attempt(judge, (model) => this.caller.ask(model, drafts));
  }

  private async attempt<Result>(model: Model, call: (model: Model) => Promise<Result>): Promise<Result> {
    const key = this.caller.healthKey(model);
    try {
      const result = await call(this.admitted(model));
      this.health.succeeded(key);
      return result;
    } catch (error) {
      const outage = this.caller.outageOf(error);
      if (outage !== undefined) this.health.failed(key, outage.retryAfterMs);
      throw error;
    }
  }

  /** Checked at each attempt, so that no change to a plan's models can widen it. */
  private admitted(model: Model): Model {
    if (this.plan.allowsFrontier || isConfidential(model)) return model;
    throw new TierRefusal(`The request is Confidential, and "${model.id}" is a Frontier model.`);
  }

  /** A refusal must reach the client, and not send the request on to a fallback. */
  private worstOf(errors: readonly unknown[]): unknown {
    return errors.find((error) => this.caller.outageOf(error) === undefined) ?? errors[0];
  }

  private waitMs(model: Model): number {
    return this.health.waitMs(this.caller.healthKey(model));
  }
}
