export type Action = "allow" | "ask" | "deny";

/** In the order of inspection. `input` refuses what cannot be inspected at all. */
export const LAYERS = [
  "input",
  "tool-policy",
  "behavioral-drift",
  "schema-drift",
  "rce",
  "velocity",
  "exfiltration",
  "flow",
] as const;
export type Layer = (typeof LAYERS)[number];

export type Level = "low" | "medium" | "high" | "critical";

export function levelOf(score: number): Level {
  return score >= 80 ? "critical" : score >= 60 ? "high" : score >= 40 ? "medium" : "low";
}

/** Why a call was held. It never holds a protected value. */
export interface Violation {
  layer: Layer;
  rule: string;
  /** From 0 to 100. */
  score: number;
  level: Level;
  /** What was wrong and what would pass, written for the agent. */
  message: string;
}

export interface ToolCall {
  tool: string;
  /** The arguments as the model wrote them, placeholders and all. */
  input?: unknown;
  toolVersion?: string;
  estimatedCostCents?: number;
}

export interface ToolDefinition {
  name: string;
  version?: string;
  /** A JSON Schema for the arguments: draft 7 or 2020-12. */
  schema?: object | boolean;
  /** It has side effects, whatever its name suggests. A declaration cannot say that it has none. */
  sideEffects?: boolean;
}

export interface Approval {
  id: string;
  status: "approved" | "rejected" | "expired";
  /** Who resolved it. */
  by?: string;
}

export interface Decision {
  action: Action;
  tool: string;
  /** The arguments to run with. Unless the call is allowed, they are the ones given, with nothing restored. */
  input: unknown;
  /** For an allowed call: its number in the run, by which `record` finds it. */
  sequence?: number;
  /** What decided the action, or in shadow mode what would have. */
  violation?: Violation;
  /** Every rule that fired, in the order of the layers. */
  violations?: Violation[];
  /** What the action would have been, but for shadow mode. */
  wouldBe?: "ask" | "deny";
  approval?: Approval;
}

/** How an allowed call went. */
export interface Outcome {
  result?: unknown;
  /** The real cost, in place of the estimate. */
  costCents?: number;
  latencyMs?: number;
  tokens?: number;
}

/** A call from a conversation's history. */
export interface PastCall {
  tool: string;
  input?: unknown;
  result?: unknown;
}
