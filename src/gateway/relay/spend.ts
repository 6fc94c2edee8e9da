import { hasLimit } from "../../airlock/state/budget.ts";
import type { Run } from "../../guard/run.ts";
import type { Price } from "../../policy/routing-schema.ts";
import type { ResolvedPolicy } from "../../policy/schema.ts";
import type { Usage } from "../../protocols/summary.ts";
import type { Candidate } from "../destinations.ts";
import { HttpError } from "../http-error.ts";

const PRICED_TOKENS = 1_000_000;

/** Whether any budget depends on what models use. */
export function countsUsage({ budgets: { run, key } }: ResolvedPolicy): boolean {
  return (run.maxTokens ?? run.maxCostCents ?? key.maxTokens ?? key.maxCostCents) !== undefined;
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
