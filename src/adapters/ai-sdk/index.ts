import {
  gateway,
  type LanguageModel,
  type LanguageModelMiddleware,
  type ToolApprovalConfiguration,
  type ToolSet,
  wrapLanguageModel,
} from "ai";
import type { Guard } from "../../guard/guard.ts";
import { ApprovalGate } from "./approval.ts";
import { type AiSdkOptions, createMiddleware } from "./middleware.ts";
import type { Model } from "./types.ts";

export type { AiSdkOptions };

export interface GuardedSettings<Tools extends ToolSet> extends AiSdkOptions {
  model: LanguageModel;
  tools?: Tools;
  /** Your own approvals. They apply as well as the Airlock's. */
  toolApproval?: NoInfer<ToolApprovalConfiguration<Tools, never>>;
  /** Signs approvals, so that a browser cannot forge one. By default it is derived from the guard's key. */
  toolApprovalSecret?: string | Uint8Array;
}

export interface Guarded<Tools extends ToolSet> {
  model: Model;
  tools: Tools;
  toolApproval: ToolApprovalConfiguration<Tools, unknown>;
  experimental_toolApprovalSecret: string | Uint8Array;
}

/**
 * The guard as middleware, for `wrapLanguageModel`. Put it last. A call that may not run is taken out of the
 * reply, and a notice takes its place. To have the agent go on, or a person approve it, use `guarded`.
 */
export function guardMiddleware(guard: Guard, options: AiSdkOptions = {}): LanguageModelMiddleware {
  return createMiddleware(guard, options);
}

/**
 * Settings to spread into `generateText`, `streamText` or `ToolLoopAgent`. The model is told of a denied
 * call, and one that needs approval becomes a `tool-approval-request`.
 *
 * @example
 * await generateText({ ...guarded(guard, { model, tools }), prompt });
 */
export function guarded<Tools extends ToolSet>(guard: Guard, settings: GuardedSettings<Tools>): Guarded<Tools> {
  const { model, tools = {}, toolApproval, toolApprovalSecret, ...options } = settings;
  const gate = new ApprovalGate(tools, toolApproval as ToolApprovalConfiguration<ToolSet, unknown> | undefined);
  const resolved =
    typeof model === "string" ? (globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway).languageModel(model) : model;
  return {
    model: wrapLanguageModel({ model: resolved, middleware: createMiddleware(guard, options, gate) }),
    tools: gate.tools as Tools,
    toolApproval: gate.toolApproval as unknown as ToolApprovalConfiguration<Tools, unknown>,
    experimental_toolApprovalSecret: toolApprovalSecret ?? guard.digest("tool approvals"),
  };
}
