import { SallyportError } from "../core/errors.ts";

/** The provider of a `confidential` model cannot read the prompt. That of a `frontier` model can. */
export const TIERS = ["confidential", "frontier"] as const;
export type Tier = (typeof TIERS)[number];

export interface TieredModel {
  readonly id: string;
  /** Defaults to `frontier`. */
  readonly tier?: Tier;
}

/** Every model that a request could reach. */
export interface TierRequest<Model extends TieredModel = TieredModel> {
  readonly primary?: Model | undefined;
  readonly fallback?: readonly Model[];
  readonly fusion?: readonly Model[];
  /** The model that merges the answers of a fusion. */
  readonly judge?: Model | undefined;
  /** The caller's consent to cross tiers. */
  readonly consent?: boolean;
}

export type TierVerdict = { allowed: true } | { allowed: false; model: string; reason: string };

export class TierRefusal extends SallyportError {
  override readonly name = "TierRefusal";

  constructor(reason: string) {
    super("BLOCKED", reason);
  }
}

export function isConfidential({ tier }: TieredModel): boolean {
  return tier === "confidential";
}

export function modelsOf<Model extends TieredModel>(request: TierRequest<Model>): Model[] {
  const { primary, fallback = [], fusion = [], judge } = request;
  return [primary, ...fallback, ...fusion, judge].filter((model) => model !== undefined);
}

/**
 * The tier policy: a request for a Confidential model may reach a Frontier one only with consent.
 * `howToConsent` ends the reason for a refusal.
 */
export function checkTiers(request: TierRequest, howToConsent = "To allow that, set consent to true."): TierVerdict {
  const { primary, consent } = request;
  if (primary === undefined || !isConfidential(primary) || consent === true) return { allowed: true };
  const offender = modelsOf(request).find((model) => !isConfidential(model));
  if (offender === undefined) return { allowed: true };
  const reason = `The request is for the Confidential model "${primary.id}", but could reach the Frontier model "${offender.id}".`;
  return { allowed: false, model: offender.id, reason: `${reason} ${howToConsent}` };
}

export function assertTiers(request: TierRequest, howToConsent?: string): void {
  const verdict = checkTiers(request, howToConsent);
  if (!verdict.allowed) throw new TierRefusal(verdict.reason);
}
