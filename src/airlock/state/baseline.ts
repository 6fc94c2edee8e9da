import type { RuleId } from "../rules/index.ts";
import type { DriftSettings } from "../settings.ts";
import { addValue, deviationOf, meanOf, newSeries, type Series } from "./series.ts";

/** How one agent usually calls one tool. */
export interface Baseline {
  readonly estimates: Series;
  readonly costs: Series;
  readonly latencies: Series;
  readonly refusals: Rate;
  readonly schemaViolations: Rate;
  /** An outlier that showed only once its call had run. The next call answers for it. */
  surprise: RuleId | null;
}

interface Rate {
  /** For each of the latest calls, 1 if it happened. They join `past` as they age. */
  readonly recent: number[];
  readonly past: Series;
  /** How many of the oldest in `recent` belong to a refused outlier, and so never join. */
  excluded: number;
}

// Costs and times have long tails, so they are compared as logarithms, in hundredths to keep the sums exact.
const scaled = (value: number): number => Math.round(100 * Math.log(value));
const scaledCost = (cents: number): number => scaled(cents + 1e-4);
// The offset keeps a pause of the process from counting as a slow call.
const scaledLatency = (ms: number): number => scaled(ms + 25);
/** With a flat baseline and the default z-score, about three times the usual is an outlier. */
const DEVIATION_FLOOR = 35;
const DOUBLE = scaled(2);
const RECENT = 10;
/** With a clean baseline, four of the ten latest calls make an outlier. */
const RATE_FLOOR = 0.13;
/** A rate over ten calls is far from normal, and the baseline's own rate is only an estimate. */
const RATE_WIDENING = 1.7;

export function newBaseline(): Baseline {
  const rate = (): Rate => ({ recent: [], past: newSeries(), excluded: 0 });
  return {
    estimates: newSeries(),
    costs: newSeries(),
    latencies: newSeries(),
    refusals: rate(),
    schemaViolations: rate(),
    surprise: null,
  };
}

export function driftOf(baseline: Baseline, cents: number | undefined, settings: DriftSettings): RuleId | null {
  const { estimates, costs } = baseline;
  const usual = estimates.values.length >= settings.warmUp ? estimates : costs;
  if (cents !== undefined && isOutlier(usual, scaledCost(cents), settings)) return "cost-outlier";
  if (isRaised(baseline.schemaViolations, settings)) return "schema-violation-rate";
  return isRaised(baseline.refusals, settings) ? "refusal-rate" : baseline.surprise;
}

export interface Observation {
  /** The estimate, if the call runs. */
  readonly cents: number | undefined;
  readonly refused: boolean;
  readonly brokeSchema: boolean;
  readonly approved: boolean;
}

export function observeCall(baseline: Baseline, call: Observation, settings: DriftSettings): void {
  baseline.surprise = null;
  if (call.cents !== undefined) addValue(baseline.estimates, scaledCost(call.cents), settings.window);
  observeRate(baseline.refusals, call.refused, call.approved, settings);
  observeRate(baseline.schemaViolations, call.brokeSchema, call.approved, settings);
}

export function observeOutcome(
  baseline: Baseline,
  cents: number | undefined,
  ms: number | undefined,
  settings: DriftSettings,
): void {
  const observe = (series: Series, value: number, rule: RuleId): void => {
    if (isOutlier(series, value, settings)) baseline.surprise = rule;
    addValue(series, value, settings.window);
  };
  if (ms !== undefined) observe(baseline.latencies, scaledLatency(ms), "latency-outlier");
  if (cents === undefined) return;
  // A cost that its estimate foretold has been judged already.
  const foretold = scaledCost(cents) <= Math.max(...baseline.estimates.values) + DOUBLE;
  if (foretold) addValue(baseline.costs, scaledCost(cents), settings.window);
  else observe(baseline.costs, scaledCost(cents), "cost-outlier");
}

/** A value near one that the baseline holds is never an outlier, however rare its kind. */
function isOutlier(series: Series, value: number, { warmUp, zScore }: DriftSettings): boolean {
  if (series.values.length < warmUp) return false;
  const deviation = Math.max(deviationOf(series), DEVIATION_FLOOR);
  return value > meanOf(series) + zScore * deviation && value > Math.max(...series.values) + 2.5 * deviation;
}

function isRaised({ recent, past }: Rate, { warmUp, zScore }: DriftSettings): boolean {
  if (past.values.length < warmUp) return false;
  let count = 0;
  for (const happened of recent) count += happened;
  if (count === 0) return false;
  const deviation = Math.max((RATE_WIDENING * deviationOf(past)) / Math.sqrt(RECENT), RATE_FLOOR);
  return count / RECENT > meanOf(past) + zScore * deviation;
}

function observeRate(rate: Rate, happened: boolean, approved: boolean, settings: DriftSettings): void {
  const raised = isRaised(rate, settings);
  if (raised) rate.excluded = approved ? 0 : rate.recent.length;
  rate.recent.push(happened ? 1 : 0);
  while (rate.recent.length > (raised && approved ? 0 : RECENT)) {
    const oldest = rate.recent.shift()!;
    if (rate.excluded > 0) rate.excluded--;
    else addValue(rate.past, oldest, settings.window);
  }
}
