import { type Hit, RuleBook } from "../../airlock/rules/rule-book.ts";
import { newSpend, passedLimit, type Spend } from "../../airlock/state/budget.ts";
import { RecordKey } from "../../core/store.ts";
import type { ResolvedPolicy } from "../../policy/schema.ts";
import type { Plan } from "../../routing/plan.ts";
import type { Candidate } from "../destinations.ts";
import { tooManyRequests } from "../http-error.ts";
import type { ModelRequest } from "./model-request.ts";
import { type Charge, likelyCharge } from "./spend.ts";

const RETRY_MS = 1000;

/** What each key's requests in progress may still spend. They are this process's own, and so end with it. */
export class Reservations {
  private readonly byKey = new Map<string, Set<Charge>>();

  /**
   * Refuses a request if those ahead of it may use up its key's budget. Otherwise gives the function to call once
   * its real usage has been counted.
   */
  async reserve(request: ModelRequest, { first, judge, fallback }: Plan<Candidate>): Promise<() => void> {
    const { id, guard } = request.caller;
    const budget = guard.policy.budgets.key;
    const open = this.byKey.get(id) ?? new Set();
    const asked = first.length > 0 ? first : fallback.slice(0, 1);
    const own = likelyCharge(request, judge === undefined ? asked : [...asked, judge]);
    // Taken before the store is read, so that a request which ends meanwhile counts twice rather than not at all.
    const ahead = [...open];
    const release = () => void open.delete(own);
    this.byKey.set(id, open.add(own));
    if (ahead.length === 0) return release;
    try {
      const key = new RecordKey<Spend>("spend", id, "");
      const spend = await guard.store.update([key], ([record], now) => ({ ...(record.value ?? newSpend(now)) }));
      for (const { tokens, costCents } of ahead) {
        spend.tokens += tokens;
        spend.cents += costCents;
      }
      const limit = passedLimit(budget, spend, 0, 0, 0);
      if (limit === undefined || !enforcesBudgets(guard.policy)) return release;
      throw tooManyRequests(`Requests in progress may use up the key's ${limit}. Try again when they end.`, RETRY_MS);
    } catch (error) {
      release();
      throw error;
    }
  }
}

function enforcesBudgets(policy: ResolvedPolicy): boolean {
  const hits: Hit[] = [];
  new RuleBook(policy).report(hits, "budget");
  return hits.some(({ enforced }) => enforced);
}
