import { assertTiers, isConfidential, modelsOf, type TieredModel, TierRefusal } from "./tiers.ts";

export interface Route<Model extends TieredModel> {
  readonly primary: Model;
  readonly fallback: readonly Model[];
  readonly fusion: readonly Model[];
  /** Merges the answers of the primary and the fusion candidates. Without one, they race. */
  readonly judge?: Model | undefined;
}

/** What is known of a request, beyond its route. */
export interface Privacy {
  /** The type of a finding that makes the request confidential. Consent does not lift that. */
  readonly confidentialFinding?: string | undefined;
  /** An earlier turn was confidential. */
  readonly wasConfidential: boolean;
  readonly consent: boolean;
  readonly howToConsent?: string;
}

/** The models that one request may be sent to. */
export interface Plan<Model extends TieredModel> {
  /** Asked at once. */
  readonly first: readonly Model[];
  readonly judge: Model | undefined;
  /** Asked in turn. */
  readonly fallback: readonly Model[];
  readonly confidential: boolean;
  readonly allowsFrontier: boolean;
}

/** Throws a `TierRefusal` if the route breaks the tier policy, or has no model that may take the request. */
export function planRoute<Model extends TieredModel>(route: Route<Model>, privacy: Privacy): Plan<Model> {
  const { confidentialFinding, wasConfidential, consent, howToConsent } = privacy;
  if (isConfidential(route.primary)) assertTiers({ ...route, consent }, howToConsent);
  const confidential = confidentialFinding !== undefined || wasConfidential || isConfidential(route.primary);
  const allowsFrontier = !confidential || (consent && confidentialFinding === undefined);
  const { judge, fallback } = route;
  const plan = { first: [route.primary, ...route.fusion], judge, fallback, confidential, allowsFrontier };
  const narrowed = allowsFrontier ? plan : narrow(plan, isConfidential);
  if (narrowed !== undefined) return narrowed;

  const frontier = `"${modelsOf(route)[0]!.id}" is a Frontier model`;
  throw new TierRefusal(
    confidentialFinding === undefined
      ? `An earlier turn of this conversation was Confidential, and ${frontier}. ${howToConsent ?? ""}`.trim()
      : `The request holds ${confidentialFinding}, which only a Confidential model may get, and ${frontier}.`,
  );
}

/** The plan with only the models that pass, or undefined if that leaves none to ask. */
export function narrow<Model extends TieredModel>(
  plan: Plan<Model>,
  passes: (model: Model) => boolean,
): Plan<Model> | undefined {
  const [first, fallback] = [plan.first.filter(passes), plan.fallback.filter(passes)];
  const judge = plan.judge && passes(plan.judge) ? plan.judge : undefined;
  return first.length + fallback.length === 0 ? undefined : { ...plan, first, judge, fallback };
}
