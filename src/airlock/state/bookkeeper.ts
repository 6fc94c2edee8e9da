import type { StoredRecord } from "../../core/store.ts";
import type { Hit, RuleBook } from "../rules/rule-book.ts";
import type { AirlockSettings } from "../settings.ts";
import type { ToolProfile } from "../tools/profile.ts";
import { type Baseline, driftOf, newBaseline, observeCall, observeOutcome } from "./baseline.ts";
import { hasLimit, newSpend, passedLimit, ROUNDING, type Spend } from "./budget.ts";
import { addPastStep, addStep, isLooping, type Step } from "./loops.ts";
import { hostSlot, newRunState, type RunState } from "./run-state.ts";
import { addSpend, refund, sliceAt, spentIn } from "./spend-window.ts";

/** A run's record, and where they apply its key's and its agent's. */
export type Books = readonly [
  StoredRecord<RunState>,
  StoredRecord<Spend> | undefined,
  StoredRecord<Baseline> | undefined,
];

/** The rules whose asks a person has approved. */
export type Approved = readonly string[] | undefined;

/** A call that wants to run, after the layers that need no state. */
export interface Claim {
  readonly tool: ToolProfile;
  readonly fingerprint: number;
  readonly cents: number | undefined;
  readonly hits: readonly Hit[];
  /** Fingerprints of the hosts that it sends `bytes` to. */
  readonly hosts: readonly number[];
  readonly bytes: number;
  readonly approved: Approved;
}

/** What the conversation has shown since the last claim. */
export interface News {
  userTurn: boolean;
  pastSteps: readonly Step[];
}

export interface Admission {
  readonly hits: readonly Hit[];
  /** Set if the call may run, and has been counted. */
  readonly sequence: number | undefined;
}

export interface Settlement {
  /** `undefined` for spending outside any tool call. */
  readonly sequence: number | undefined;
  readonly result: number | null;
  readonly costCents?: number;
  readonly latencyMs?: number;
  readonly tokens?: number;
}

/** Where there are no user turns, this long with no call counts as one. */
export const IDLE_TURN_MS = 120_000;
const BASELINE_LIFE_MS = 30 * 86_400_000;
const MAX_RESERVATIONS = 256;

/** The rules that need state. Each method is one atomic change of the books, and touches nothing else. */
export class Bookkeeper {
  /** Whether any rule reads a run's own record. */
  readonly watchesRuns: boolean;
  private readonly settings: AirlockSettings;
  private readonly rules: RuleBook;

  constructor(settings: AirlockSettings, rules: RuleBook) {
    this.settings = settings;
    this.rules = rules;
    const { budgets, airlock } = settings;
    this.watchesRuns =
      rules.modeOf("velocity") !== "off" || hasLimit(budgets.run) || airlock.exfiltration.maxBytesPerHost !== undefined;
  }

  /** Checks and reserves. A refused call reserves nothing. */
  admit(books: Books, now: number, claim: Claim, news: News | undefined): Admission {
    const { behavioralDrift } = this.settings.airlock;
    const run = this.runOf(books, now);
    const key = this.spendOf(books, now);
    const baseline = baselineOf(books, now);
    this.catchUp(run, now, news);

    const hits = claim.hits.slice();
    const limit = this.passedLimit(run, key, now, 1, claim.cents ?? 0);
    if (limit !== undefined) this.rules.report(hits, claim.tool.costly ? "costly-over-budget" : "budget", limit);
    const drift = baseline && driftOf(baseline, claim.cents, behavioralDrift);
    if (drift) this.rules.report(hits, drift);
    this.checkRates(run, now, claim, hits);

    const runs = mayRun(hits, claim.approved);
    if (baseline !== undefined) {
      const refused = hits.some(({ action }) => action === "deny");
      const brokeSchema = hits.some(({ id }) => id === "schema-violation");
      const cents = runs ? claim.cents : undefined;
      observeCall(baseline, { cents, refused, brokeSchema, approved: claim.approved !== undefined }, behavioralDrift);
    }
    return { hits, sequence: runs ? this.reserve(run, key, now, claim) : undefined };
  }

  /** Replaces a call's estimate with what it really cost, and notes how it went. */
  settle(books: Books, now: number, { sequence, result, costCents, latencyMs, tokens = 0 }: Settlement): void {
    const { velocity, behavioralDrift } = this.settings.airlock;
    const run = this.runOf(books, now);
    const step = run.steps.findLast((each) => each.sequence === sequence);
    if (step?.settled) return;
    if (step !== undefined) Object.assign(step, { result: result ?? step.result, settled: true });
    const reserved = run.reservations.findIndex(([number]) => number === sequence);
    const [, slice = 0, estimate = 0] = reserved < 0 ? [] : run.reservations.splice(reserved, 1)[0]!;
    if (costCents !== undefined && sequence !== undefined) {
      refund(run.window, slice, estimate);
      addSpend(run.window, sliceAt(now, velocity.windowSeconds), costCents);
    }
    for (const spend of [run.spend, this.spendOf(books, now)]) {
      if (spend === undefined) continue;
      if (costCents !== undefined) spend.cents = Math.max(spend.cents - estimate, 0) + costCents;
      spend.tokens += tokens;
      spend.ms += latencyMs ?? 0;
    }
    const baseline = baselineOf(books, now);
    if (baseline !== undefined) observeOutcome(baseline, costCents, latencyMs, behavioralDrift);
  }

  /** For a call of a model. */
  checkBudget(books: Books, now: number): Hit[] {
    const hits: Hit[] = [];
    const limit = this.passedLimit(this.runOf(books, now), this.spendOf(books, now), now, 0, 0);
    if (limit !== undefined) this.rules.report(hits, "budget", limit);
    return hits;
  }

  private catchUp(run: RunState, now: number, news: News | undefined): void {
    if (news?.userTurn) run.hasUserTurns = true;
    if (news?.userTurn || (!run.hasUserTurns && now - run.lastCallAt >= IDLE_TURN_MS)) run.steps = [];
    if (news !== undefined) {
      for (const step of news.pastSteps) addPastStep(run.steps, step, this.settings.airlock.velocity.maxRepeats);
    }
  }

  private passedLimit(
    run: RunState,
    key: Spend | undefined,
    now: number,
    calls: 0 | 1,
    cents: number,
  ): string | undefined {
    const { budgets } = this.settings;
    const ofRun = passedLimit(budgets.run, run.spend, now - run.spend.since, calls, cents);
    if (ofRun !== undefined) return `${ofRun} for the run`;
    const ofKey = key && passedLimit(budgets.key, key, key.ms, calls, cents);
    return ofKey && `${ofKey} for the key`;
  }

  private checkRates(run: RunState, now: number, claim: Claim, hits: Hit[]): void {
    const { velocity, exfiltration } = this.settings.airlock;
    const { maxCostCents, windowSeconds } = velocity;
    if (spentIn(run.window, sliceAt(now, windowSeconds)) + (claim.cents ?? 0) > maxCostCents + ROUNDING) {
      this.rules.report(hits, "spend-rate", `the limit is ${maxCostCents} cents in ${windowSeconds} seconds`);
    }
    if (isLooping(run.steps, claim.fingerprint, velocity.maxRepeats)) this.rules.report(hits, "loop");
    for (const host of claim.hosts) {
      const sent = run.bytesByHost[hostSlot(run, host)] ?? 0;
      if (sent + claim.bytes > exfiltration.maxBytesPerHost!) this.rules.report(hits, "byte-budget");
    }
  }

  private reserve(run: RunState, key: Spend | undefined, now: number, claim: Claim): number {
    const { maxRepeats, windowSeconds } = this.settings.airlock.velocity;
    const { cents = 0 } = claim;
    const sequence = ++run.spend.calls;
    run.lastCallAt = now;
    addStep(run.steps, { sequence, call: claim.fingerprint, result: null }, maxRepeats);
    if (key !== undefined) {
      key.calls++;
      key.cents += cents;
    }
    if (cents > 0) {
      const slice = sliceAt(now, windowSeconds);
      run.spend.cents += cents;
      addSpend(run.window, slice, cents);
      if (run.reservations.push([sequence, slice, cents]) > MAX_RESERVATIONS) run.reservations.shift();
    }
    for (const host of claim.hosts) {
      const slot = hostSlot(run, host);
      run.bytesByHost[slot] = (run.bytesByHost[slot] ?? 0) + claim.bytes;
    }
    return sequence;
  }

  private runOf([record]: Books, now: number): RunState {
    record.value ??= newRunState(now);
    record.expiresAt = now + this.settings.airlock.idleSeconds * 1000;
    return record.value;
  }

  private spendOf([, record]: Books, now: number): Spend | undefined {
    if (record === undefined) return undefined;
    record.value ??= newSpend(now);
    record.expiresAt = record.value.since + this.settings.budgets.key.periodSeconds * 1000;
    return record.value;
  }
}

export function mayRun(hits: readonly Hit[], approved: Approved): boolean {
  return hits.every((hit) => !hit.enforced || isApproved(hit, approved));
}

export function isApproved({ id, action }: Hit, approved: Approved): boolean {
  return action === "ask" && approved?.includes(id) === true;
}

function baselineOf([, , record]: Books, now: number): Baseline | undefined {
  if (record === undefined) return undefined;
  record.value ??= newBaseline();
  record.expiresAt = now + BASELINE_LIFE_MS;
  return record.value;
}
