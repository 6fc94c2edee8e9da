import type { Layer } from "../../core/decision.ts";
import {
  DRIFT_RULES,
  EXFILTRATION_RULES,
  FLOW_RULES,
  INPUT_RULES,
  SCHEMA_RULES,
  TOOL_POLICY_RULES,
  VELOCITY_RULES,
} from "./call-rules.ts";
import { CODE_RULES } from "./code-rules.ts";
import type { RuleText } from "./rule.ts";

const BY_LAYER = {
  input: INPUT_RULES,
  "tool-policy": TOOL_POLICY_RULES,
  "behavioral-drift": DRIFT_RULES,
  "schema-drift": SCHEMA_RULES,
  rce: CODE_RULES,
  velocity: VELOCITY_RULES,
  exfiltration: EXFILTRATION_RULES,
  flow: FLOW_RULES,
} satisfies Record<Layer, Record<string, RuleText>>;

export type RuleId = { [L in Layer]: keyof (typeof BY_LAYER)[L] }[Layer];

export interface Rule extends RuleText {
  readonly id: RuleId;
  readonly layer: Layer;
}

/** Every rule, in the order of the layers. */
export const RULES: readonly Rule[] = Object.entries(BY_LAYER).flatMap(([layer, rules]) =>
  Object.entries<RuleText>(rules).map(([id, text]) => ({ ...text, id: id as RuleId, layer: layer as Layer })),
);
