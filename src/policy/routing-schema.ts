import * as v from "valibot";
import { TIERS } from "../routing/tiers.ts";
import { amount, field, label, optionalField, seconds, text } from "./fields.ts";

const modelId = v.pipe(v.string(), v.regex(/^[^/]+\/./, "It must be an upstream and a model, such as local/llama"));
const modelIds = v.array(modelId);

const upstream = v.strictObject({
  url: v.pipe(text, v.description("The base URL, such as http://localhost:11434/v1.")),
  tier: field("Confidential only if its provider cannot read the prompt.", v.picklist(TIERS), "frontier"),
  api: optionalField("The provider whose formats it speaks, if only one's.", v.picklist(["openai", "anthropic"])),
  apiKeyEnv: optionalField(
    "The environment variable that holds its key.",
    v.pipe(v.string(), v.regex(/^[A-Za-z_]\w{0,79}$/, "It must be the name of a variable, not the key itself")),
  ),
  callerKey: optionalField(
    "Whether it gets the caller's own key. By default only a route's primary does.",
    v.boolean(),
  ),
  originals: field("Send it the request unredacted. Only for a Confidential upstream.", v.boolean(), false),
  timeoutSeconds: field("How long it may be silent.", seconds, 600),
});

const route = v.strictObject({
  primary: v.pipe(modelId, v.description("The model to ask, as upstream/model.")),
  fallback: field("Models to try in turn when it is down.", modelIds, []),
  fusion: field("Models to ask at the same time. The first good answer wins, unless there is a judge.", modelIds, []),
  judge: optionalField("The model that merges the answers of a fusion.", modelId),
  allowConsent: field("Set to false to ignore a caller's consent to cross tiers.", v.boolean(), true),
});

export const upstreams = v.record(text, upstream);
export const routes = v.record(text, route);

export const tiers = v.strictObject({
  confidentialTypes: field(
    "Types of finding that keep a request to Confidential models. SECRET stands for any secret.",
    v.array(label),
    [],
  ),
  markSeconds: field("How long an idle conversation stays confidential.", seconds, 30 * 86_400),
});

export const prices = v.record(
  text,
  v.strictObject({
    input: v.pipe(amount, v.description("Cents for a million input tokens.")),
    output: field("Cents for a million output tokens.", amount, 0),
    cachedInput: optionalField("Cents for a million cached input tokens, if they cost less.", amount),
  }),
);

export type UpstreamPolicy = v.InferOutput<typeof upstream>;
export type RoutePolicy = v.InferOutput<typeof route>;
export type Price = v.InferOutput<typeof prices>[string];

export function splitModelId(id: string): [upstream: string, model: string] {
  const slash = id.indexOf("/");
  return slash < 0 ? ["", id] : [id.slice(0, slash), id.slice(slash + 1)];
}

/** What is wrong with the base URL of an upstream, if anything. It reads on from "It". */
export function baseUrlProblem(given: string): string | undefined {
  const url = URL.parse(given);
  if (url === null || !/^https?:$/.test(url.protocol)) return "must be a base URL, such as http://localhost:11434/v1.";
  return url.username || url.password ? "must hold no credentials." : undefined;
}
