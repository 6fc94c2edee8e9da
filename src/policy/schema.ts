import * as v from "valibot";
import { airlock, budgets, tools } from "./airlock-schema.ts";
import { field, optionalField } from "./fields.ts";
import { gateway, keys, unscanned } from "./gateway-schema.ts";
import { prices, routes, tiers, upstreams } from "./routing-schema.ts";
import { scanners, stack } from "./scanners-schema.ts";
import { approvals, audit, retention, store } from "./team-schema.ts";

export const PRESET_NAMES = ["default", "coding-agent", "strict"] as const;

export const policySchema = v.strictObject({
  $schema: v.optional(v.string()),
  extends: field("The preset to start from.", v.picklist(PRESET_NAMES), "default"),
  mode: field(
    "In shadow mode, the guard reports what it would refuse, and lets it through. It still redacts.",
    v.picklist(["enforce", "shadow"]),
    "enforce",
  ),
  scanners: field("What to look for in text.", scanners, {}),
  stack: field("How the scanners run.", stack, {}),
  tools: field("Which tools may run, and what they are.", tools, {}),
  budgets: field("Limits on what a run or a key may use.", budgets, {}),
  approvals: field("How calls wait for a person.", approvals, {}),
  airlock: field("How tool calls are inspected.", airlock, {}),
  unscanned: field("What to do with content that cannot be scanned.", unscanned, {}),
  upstreams: field("The APIs that the gateway may call, by name.", upstreams, {}),
  routes: field("Where each name in a request's model leads.", routes, {}),
  tiers: field("What makes a conversation confidential.", tiers, {}),
  prices: field("What models cost: by upstream/model, model, upstream/* or *.", prices, {}),
  keys: field("Who may use the gateway, by name.", keys, {}),
  gateway: field("How the gateway serves.", gateway, {}),
  store: optionalField("Where state is kept: a Redis URL, sqlite:FILE or memory. By default, in a local file.", store),
  audit: optionalField(
    "Where the audit log is kept: a PostgreSQL URL, sqlite:FILE or off. By default, in a local file.",
    audit,
  ),
  retention: field("How long records are kept.", retention, {}),
});

export type PresetName = (typeof PRESET_NAMES)[number];
/** A policy as users write it. */
export type Policy = DeepReadonly<v.InferInput<typeof policySchema>>;
type DeepReadonly<T> = unknown extends T ? T : { readonly [Key in keyof T]: DeepReadonly<T[Key]> };
/** A policy with its preset applied and every default filled in. */
export type ResolvedPolicy = v.InferOutput<typeof policySchema>;
