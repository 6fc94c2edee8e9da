import { GuardReport } from "../../protocols/report.ts";
import type { Usage } from "../../protocols/summary.ts";
import type { Tier } from "../../routing/tiers.ts";
import { toHttpError } from "../http-error.ts";
import type { Attempt } from "./attempt.ts";
import { UpstreamRefusal } from "./upstream-errors.ts";

export interface AttemptReport {
  /** The route's name for the model, or the upstream's name where there are no routes. */
  readonly model: string;
  readonly tier: Tier;
  readonly sentOriginals: boolean;
  /** `answered`, `cancelled`, the upstream's status, or the code of a failure. */
  readonly outcome: string;
  readonly usage: Usage | undefined;
  readonly costCents: number;
}

/** All that is known of one request for a model once it is over. It holds no protected value. */
export class ExchangeReport extends GuardReport {
  readonly startedAt = Date.now();
  readonly format: string;
  /** As the caller gave it. */
  runId: string | undefined;
  route: string | undefined;
  confidential = false;
  /** The type of the finding that made it so, if one did. */
  confidentialFinding: string | undefined;
  /** `used` if a confidential request went to a Frontier model, and `ignored` if the policy forbids consent. */
  consent: "none" | "given" | "used" | "ignored" = "none";
  readonly attempts: AttemptReport[] = [];
  status = 0;
  /** Why the gateway refused the request, or broke off its stream. */
  error: { readonly code: string; readonly message: string } | undefined;

  constructor(format: string) {
    super();
    this.format = format;
  }

  noteAttempt({ candidate, error, call }: Attempt, usage: Usage | undefined, costCents: number): void {
    const { tier, name, originals } = candidate.upstream;
    const failure = error instanceof UpstreamRefusal ? String(error.status) : error && toHttpError(error).code;
    const outcome = (failure as string | undefined) ?? (call.wasCancelled ? "cancelled" : "answered");
    const model = this.route === undefined ? name || "upstream" : candidate.id;
    this.attempts.push({ model, tier, sentOriginals: originals, outcome, usage, costCents });
    if (this.confidential && tier === "frontier") this.consent = "used";
  }
}
