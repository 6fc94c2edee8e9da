import type { Action } from "../core/decision.ts";
import type { ArgumentKind } from "./arguments/kinds.ts";
import type { RuleId } from "./rules/index.ts";

/** The part of a resolved policy that the Airlock reads. `policy/airlock-schema.ts` describes each key. */
export interface AirlockSettings {
  readonly mode: Mode;
  readonly tools: ToolSettings;
  readonly budgets: { readonly run: Budget; readonly key: Budget & { readonly periodSeconds: number } };
  readonly airlock: {
    readonly workspace: readonly string[];
    readonly idleSeconds: number;
    readonly rules: Readonly<Partial<Record<RuleId, Action>>>;
    readonly behavioralDrift: DriftSettings;
    readonly schemaDrift: LayerSettings & { readonly failClosedOnUnregistered: boolean };
    readonly rce: CodeSettings;
    readonly velocity: VelocitySettings;
    readonly exfiltration: ExfiltrationSettings;
    readonly flow: LayerSettings & { readonly secretArguments: Readonly<Record<string, Names>> };
  };
}

export type Mode = "enforce" | "shadow";
type Names = readonly string[];

export interface LayerSettings {
  readonly enabled: boolean;
  readonly mode?: Mode;
}

export interface ToolSettings {
  readonly allow?: Names;
  readonly ask: Names;
  readonly deny: Names;
  readonly reversible: Names;
  readonly costly: Names;
  readonly irreversible: Names;
  readonly readOnly: Names;
  readonly sideEffects: Names;
  readonly trusted: Names;
  readonly prices: Readonly<Record<string, number>>;
  readonly arguments: Readonly<Record<string, Readonly<Record<string, ArgumentKind>>>>;
}

export interface Budget {
  readonly maxToolCalls?: number;
  readonly maxCostCents?: number;
  readonly maxTokens?: number;
  readonly maxSeconds?: number;
}

export interface DriftSettings extends LayerSettings {
  readonly window: number;
  readonly warmUp: number;
  readonly zScore: number;
}

export interface CodeSettings extends LayerSettings {
  readonly allowCommands: Names;
  readonly patterns: readonly {
    readonly name: string;
    readonly pattern: string;
    readonly ignoreCase: boolean;
    readonly action: "ask" | "deny";
    readonly kinds: readonly ArgumentKind[];
  }[];
}

export interface VelocitySettings extends LayerSettings {
  readonly maxCostCents: number;
  readonly windowSeconds: number;
  readonly maxRepeats: number;
}

export interface ExfiltrationSettings extends LayerSettings {
  readonly allowDomains?: Names;
  readonly allowHosts: Names;
  readonly secretHosts: Readonly<Record<string, Names>>;
  readonly maxBytesPerHost?: number;
}
