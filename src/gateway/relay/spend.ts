import type { Budget } from "../../airlock/settings.ts";
import { hasLimit } from "../../airlock/state/budget.ts";
import { stringifyJson } from "../../core/json.ts";
import type { Run } from "../../guard/run.ts";
import type { Price } from "../../policy/routing-schema.ts";
import type { ResolvedPolicy } from "../../policy/schema.ts";
import { tokensIn, type Usage } from "../../protocols/summary.ts";
import type { Candidate } from "../destinations.ts";
import { HttpError } from "../http-error.ts";
import type { ModelRequest } from "./model-request.ts";

const PRICED_TOKENS = 1_000_000;
/** For a request that sets no limit on its reply. */
const LIKELY_OUTPUT_TOKENS = 1024;

export interface Charge {
  readonly tokens: number;
  readonly costCents: number;
}

export function limitsUsage({ maxTokens, maxCostCents }: Budget): boolean {
  return (maxTokens ?? maxCostCents) !== undefined;
}

/** Whether any budget depends on what models use. */
export function countsUsage({ budgets }: ResolvedPolicy): boolean {
  return limitsUsage(budgets.run) || limitsUsage(budgets.key);
}

/** The most exact entry wins: upstream/model, model, upstream/*, then *. */
function priceOf({ prices }: ResolvedPolicy, { upstream, model }: Candidate, requested: unknown): Price | undefined {
  const name = model ?? String(requested);
  const entry = [`${upstream.name}/${name}`, name, `${upstream.name}/*`, "*"].find((key) => Object.hasOwn(prices, key));
  return entry === undefined ? undefined : prices[entry];
}

export function costOf(policy: ResolvedPolicy, candidate: Candidate, requested: unknown, usage: Usage): number {
  const { input = 0, output = 0, cachedInput = input } = priceOf(policy, candidate, requested) ?? {};
  const cached = Math.min(usage.cachedInputTokens, usage.inputTokens);
  return ((usage.inputTokens - cached) * input + cached * cachedInput + usage.outputTokens * output) / PRICED_TOKENS;
}

/** What a request comes to if each of the models writes as much as it may. */
export function likelyCharge({ caller, headers, body }: ModelRequest, models: readonly Candidate[]): Charge {
  const positive = (given: unknown) => (typeof given === "number" && given > 0 ? given : undefined);
  const most = positive(body.max_completion_tokens ?? body.max_output_tokens ?? body.max_tokens);
  const inputTokens = tokensIn(Number(headers["content-length"]) || stringifyJson(body).length);
  const outputTokens = (most ?? LIKELY_OUTPUT_TOKENS) * (positive(body.n) ?? 1);
  const usage = { inputTokens, cachedInputTokens: 0, outputTokens };
  return {
    tokens: (inputTokens + outputTokens) * models.length,
    costCents: models.reduce((sum, model) => sum + costOf(caller.guard.policy, model, body.model, usage), 0),
  };
}

/** Where models are priced against a budget, naming one with no price must not be a way around it. */
export function assertPriced(policy: ResolvedPolicy, candidates: readonly Candidate[], requested: unknown): void {
  const { budgets, prices } = policy;
  if ((budgets.run.maxCostCents ?? budgets.key.maxCostCents) === undefined || Object.keys(prices).length === 0) return;
  if (candidates.every((candidate) => priceOf(policy, candidate, requested))) return;
  const message = 'The model has no price, so it cannot be held to the cost budget. Add it, or "*", under prices.';
  throw new HttpError(403, "unpriced_model", message);
}

export async function assertBudget({ budgets }: ResolvedPolicy, run: Run): Promise<void> {
  const violation = (hasLimit(budgets.run) || hasLimit(budgets.key)) && (await run.checkBudget());
  // Clients retry a 429 unless told not to.
  if (violation) throw new HttpError(429, "budget_exceeded", violation.message, { "x-should-retry": "false" });
}
