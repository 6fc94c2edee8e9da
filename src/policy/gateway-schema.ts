import * as v from "valibot";
import { budgets } from "./airlock-schema.ts";
import { count, field, optionalField, seconds, text, texts } from "./fields.ts";

const handling = (what: string) => field(`Whether to pass or refuse ${what}.`, v.picklist(["pass", "refuse"]), "pass");

export const unscanned = v.strictObject({
  images: handling("images"),
  audio: handling("audio"),
  pdfs: handling("PDFs"),
  files: handling("other binary files, and files given by link or id"),
});

export type UnscannedPolicy = v.InferOutput<typeof unscanned>;
export type UnscannedKind = keyof UnscannedPolicy;

export const gateway = v.strictObject({
  allowHosts: field("Names that the gateway is reached by, for the Host and Origin headers.", texts, []),
  maxBodyBytes: field(
    "The largest request.",
    v.pipe(count, v.maxValue(2 ** 28, "It must be 268435456 or less")),
    32 * 1024 * 1024,
  ),
  historySeconds: field("How long a response can be continued with previous_response_id.", seconds, 86_400),
});

const key = v.strictObject({
  hash: v.pipe(
    v.string(),
    v.regex(/^sha256:[\da-f]{64}$/, "It must be the hash that `sallyport keys add` writes, not the key itself"),
  ),
  policy: optionalField("What differs from this policy for the key.", v.record(text, v.unknown())),
  budget: optionalField(
    "What differs from budgets.key.",
    v.partial(v.strictObject(budgets.entries.key.wrapped.entries)),
  ),
  requestsPerMinute: optionalField("The most requests a minute.", count),
  routes: optionalField("The only routes that it may use.", texts),
  allowConsent: field("Set to false to ignore its consent to cross tiers.", v.boolean(), true),
});

export const keys = v.record(text, key);
export type KeyPolicy = v.InferOutput<typeof key>;
