import { SallyportError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/object.ts";

/** A tool call as the Airlock takes it. */
export interface HostCall {
  /** The same before the call and after it. */
  readonly id: string;
  readonly tool: string;
  readonly input: unknown;
}

/** What a host says is happening. */
export type HookEvent = { readonly session: string; readonly workspace: readonly string[] } & (
  | { readonly kind: "prompt"; readonly prompt: string }
  | {
      readonly kind: "call";
      readonly call: HostCall;
      readonly canAsk: boolean;
      readonly canRewrite: boolean;
    }
  | {
      readonly kind: "result";
      readonly call: HostCall;
      readonly output: unknown;
      readonly canRewrite: boolean;
      readonly latencyMs?: number | undefined;
    }
);

/** No verdict grants anything: after `pass`, the host's own permissions still apply. */
export interface Verdict {
  readonly action: "pass" | "ask" | "deny";
  /** For `ask` and `deny`. */
  readonly reason?: string;
  /** The arguments to run with, or the output to show, if they differ from those given. */
  readonly rewritten?: unknown;
  /** For the model. */
  readonly advice?: string | undefined;
  /** For the user. */
  readonly warning?: string | undefined;
}

/** One coding agent's way of speaking to a hook. It holds no rule. */
export interface Host {
  /** `undefined` for an event that needs no verdict. Throws if the payload cannot be understood. */
  read(payload: JsonObject): HookEvent | undefined;
  /** What to print. `undefined` prints nothing. */
  answer(payload: JsonObject, verdict: Verdict): JsonObject | undefined;
  /** Whether, in this environment, it calls its model through the gateway at that address. */
  usesGateway(url: string, env: NodeJS.ProcessEnv): boolean;
  readonly settings: HostSettings;
}

export interface HostSettings {
  /** Below the project's folder. */
  readonly projectFile: string;
  userFile(home: string, env: NodeJS.ProcessEnv): string;
  /** Top-level keys that the file must have. */
  readonly required: JsonObject;
  readonly events: readonly string[];
  /** What goes into each event's list. */
  entry(command: string): JsonObject;
  /** What the user must still do, or know. */
  readonly note: string;
}

export const TIMEOUT_SECONDS = 60;

export function field(payload: JsonObject, name: string): string {
  const value = payload[name];
  if (typeof value === "string") return value;
  throw new SallyportError("BAD_INPUT", `The hook's input has no "${name}". Is it installed for the right host?`);
}

export const numberIn = (value: unknown): number | undefined =>
  typeof value === "number" && value >= 0 ? value : undefined;
