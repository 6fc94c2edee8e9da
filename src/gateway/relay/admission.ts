import type { JsonObject } from "../../core/object.ts";
import type { Run } from "../../guard/run.ts";
import type { Conversation } from "../../protocols/conversation.ts";
import { guardRequest } from "../../protocols/guard-request.ts";
import { inputItems } from "../../protocols/responses/index.ts";
import { asObject } from "../../protocols/values.ts";
import { narrow, type Plan, planRoute } from "../../routing/plan.ts";
import { modelsOf } from "../../routing/tiers.ts";
import type { Candidate, Destinations, NamedRoute } from "../destinations.ts";
import { HttpError } from "../http-error.ts";
import type { Views } from "./attempts.ts";
import { type HeldHistory, loadHistory } from "./held-history.ts";
import { Marks } from "./marks.ts";
import type { ModelRequest } from "./model-request.ts";
import type { ExchangeReport } from "./report.ts";
import { assertBudget, assertPriced, countsUsage } from "./spend.ts";

const CONSENT_HEADER = "x-sallyport-consent-cross-tier";

/** A request that has passed every check that comes before a model. */
export interface Admission {
  readonly conversation: Conversation;
  readonly route: NamedRoute;
  readonly plan: Plan<Candidate>;
  readonly views: Views;
  /** Present if the conversation is confidential, and its reply must be marked. */
  readonly marks: Marks | undefined;
  /** The gateway asked for the usage of a stream, and the client does not expect it. */
  readonly hidesUsage: boolean;
}

/** Scans a request and plans its route. If this throws, no upstream has had a byte. */
export async function admit(
  request: ModelRequest,
  run: Run,
  destinations: Destinations,
  report: ExchangeReport,
): Promise<Admission> {
  const { caller, format, body } = request;
  const { policy } = caller.guard;
  assertStreamFlag(request);
  const route = destinations.routeFor(body.model, format.provider, caller);
  report.route = route.name;

  const previous = format.canHideHistory && body.previous_response_id;
  const held = previous ? await loadHistory(request, String(previous)) : undefined;
  if (held !== undefined) run.importVault(held.vault);
  const conversation = format.read(body, held?.calls);
  for (const tool of held?.tools ?? []) conversation.tools.unshift(tool);

  const marks = destinations.hasConfidential ? new Marks(caller, report.runId) : undefined;
  const wasConfidential = held?.confidential || (marks !== undefined && (await marks.anyOn(conversation.steps)));
  const masksSigned = wasConfidential && destinations.hasOriginals;
  const { unscanned, mode } = policy;
  const redacted = await guardRequest(run, conversation, report, { unscanned, mode, masksSigned });

  const confidentialFinding =
    held?.confidentialFinding ?? policy.tiers.confidentialTypes.find((type) => report.inputHeld(type));
  const wholePlan = planRoute(route, { confidentialFinding, wasConfidential, ...consentOf(request, route, report) });
  const plan = fitted(wholePlan, request, held);
  report.confidential = plan.confidential;
  report.confidentialFinding = confidentialFinding;

  assertPriced(policy, modelsOf(route), body.model);
  await assertBudget(policy, run);
  if (plan.confidential) await marks?.markRun();

  // Other formats report usage unasked.
  const hidesUsage =
    body.stream === true &&
    format.dialogue?.framing === "plain" &&
    countsUsage(policy) &&
    !asObject(body.stream_options).include_usage;
  const complete = (view: JsonObject): JsonObject => {
    if (hidesUsage) return { ...view, stream_options: { ...asObject(view.stream_options), include_usage: true } };
    return held?.owedResults.length ? { ...view, input: [...held.owedResults, ...inputItems(view)] } : view;
  };
  const views = { original: complete(conversation.request), redacted: complete(redacted) };
  return { conversation, route, plan, views, marks: plan.confidential ? marks : undefined, hidesUsage };
}

function assertStreamFlag({ body: { stream }, format }: ModelRequest): void {
  if (typeof (stream ?? false) !== "boolean") throw new HttpError(400, "bad_input", '"stream" must be true or false.');
  if (stream && format.dialogue === undefined) throw new HttpError(400, "bad_input", "This path does not stream.");
}

function consentOf({ caller, headers }: ModelRequest, route: NamedRoute, report: ExchangeReport) {
  const isAllowed = route.allowConsent && caller.key?.allowConsent !== false;
  const isGiven = String(headers[CONSENT_HEADER]).toLowerCase() === "true";
  if (isGiven) report.consent = isAllowed ? "given" : "ignored";
  const howToConsent = isAllowed
    ? `To consent to that, send the header ${CONSENT_HEADER}: true.`
    : "The policy allows no consent to cross tiers here (allowConsent).";
  return { consent: isGiven && isAllowed, howToConsent };
}

/** Only answers can be fused, and only the upstream that holds a history can continue it. */
function fitted(plan: Plan<Candidate>, { format }: ModelRequest, held: HeldHistory | undefined): Plan<Candidate> {
  const reachable = held === undefined ? plan : narrow(plan, ({ upstream }) => upstream.name === held.upstream);
  if (reachable === undefined) {
    const message = 'The response in "previous_response_id" is held by an upstream that this request may not use.';
    throw new HttpError(400, "previous_response_not_found", `${message} Send the history itself.`);
  }
  return format.dialogue ? reachable : { ...reachable, first: reachable.first.slice(0, 1) };
}
