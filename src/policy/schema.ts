import * as v from "valibot";
import { field } from "./fields.ts";
import { scanners, stack } from "./scanners-schema.ts";

export const PRESET_NAMES = ["default", "coding-agent", "strict"] as const;

export const policySchema = v.strictObject({
  $schema: v.optional(v.string()),
  extends: field("The preset to start from.", v.picklist(PRESET_NAMES), "default"),
  mode: field(
    "In shadow mode, scanners report what they would block. They still redact.",
    v.picklist(["enforce", "shadow"]),
    "enforce",
  ),
  scanners: field("What to look for in text.", scanners, {}),
  stack: field("How the scanners run.", stack, {}),
});

export type PresetName = (typeof PRESET_NAMES)[number];
/** A policy as users write it. */
export type Policy = DeepReadonly<v.InferInput<typeof policySchema>>;
type DeepReadonly<T> = { readonly [Key in keyof T]: DeepReadonly<T[Key]> };
/** A policy with its preset applied and every default filled in. */
export type ResolvedPolicy = v.InferOutput<typeof policySchema>;
