import type { JsonObject } from "../core/object.ts";
import { type DeclaredTool, type HistoryCall, historyCall } from "./conversation.ts";
import type { ReplyGuard } from "./reply-guard.ts";
import type { ReplySummary } from "./summary.ts";

/** Enough to see a loop in, without keeping a long task's every result. */
const CALLS_HELD = 32;

/** The calls and tools that a request will not carry, if it names a response in place of its history. */
export interface HeldCalls {
  readonly calls: readonly HistoryCall[];
  /** Those that were loaded in the course of the conversation. */
  readonly tools: readonly DeclaredTool[];
  /** Results for the calls that were refused. The provider takes no next turn without them. */
  readonly owedResults: readonly JsonObject[];
}

export function heldCallsAfter({ conversation, owedResults }: ReplyGuard, reply: ReplySummary): HeldCalls {
  return {
    calls: [...conversation.recentCalls, ...reply.answer().calls.map(historyCall)].slice(-CALLS_HELD),
    tools: conversation.tools.filter(({ isLoaded }) => isLoaded),
    owedResults,
  };
}
