import type { Budget } from "../settings.ts";

/** Sums of fractions of a cent are not exact. */
export const ROUNDING = 1e-9;

export interface Spend {
  readonly since: number;
  calls: number;
  cents: number;
  tokens: number;
  /** Recorded time in tools. */
  ms: number;
}

export function newSpend(now: number): Spend {
  return { since: now, calls: 0, cents: 0, tokens: 0, ms: 0 };
}

export function hasLimit({ maxToolCalls, maxCostCents, maxTokens, maxSeconds }: Budget): boolean {
  return (maxToolCalls ?? maxCostCents ?? maxTokens ?? maxSeconds) !== undefined;
}

/** The limit that one more call would pass, in words. A call of a model is not a tool call. */
export function passedLimit(
  budget: Budget,
  spend: Spend,
  ms: number,
  toolCalls: 0 | 1,
  cents: number,
): string | undefined {
  const { maxToolCalls, maxCostCents, maxTokens, maxSeconds } = budget;
  if (maxToolCalls !== undefined && toolCalls > 0 && spend.calls >= maxToolCalls) return `${maxToolCalls} tool calls`;
  if (maxTokens !== undefined && spend.tokens >= maxTokens) return `${maxTokens} tokens`;
  if (maxSeconds !== undefined && ms >= maxSeconds * 1000) return `${maxSeconds} seconds`;
  if (maxCostCents === undefined) return undefined;
  // A call with no estimate may still cost something, so it needs some room left.
  const fits = spend.cents + cents <= maxCostCents + ROUNDING && spend.cents < maxCostCents - ROUNDING;
  return fits ? undefined : `${maxCostCents} cents`;
}
