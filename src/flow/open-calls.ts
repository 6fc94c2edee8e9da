import type { ToolCall } from "../core/decision.ts";
import { stringifyJson } from "../core/json.ts";

type Call = Pick<ToolCall, "tool" | "input">;

export interface Attribution {
  readonly call: Call;
  /** The text is the very result that was recorded for it. */
  readonly isCertain: boolean;
}

const MAX_RECORDED = 32;
const NONE: readonly never[] = [];

/** Works out which call a result answers, for an application that does not say. */
export class OpenCalls {
  private allowed = 0;
  private lastAllowed: Call | undefined;
  private recorded: { call: Call; result: unknown; isRead?: true }[] = [];

  noteAllowed(call: Call): void {
    this.allowed++;
    this.lastAllowed = call;
  }

  noteRecorded(call: Call, result: unknown): void {
    if (this.recorded.push({ call, result }) > MAX_RECORDED) this.recorded.shift();
  }

  /** The recorded results that no text has been given for, each once. */
  takeUnread(): readonly { call: Call; text: string }[] {
    if (this.recorded.at(-1)?.isRead ?? this.recorded.length === 0) return NONE;
    const unread = this.recorded.filter(({ isRead, result }) => !isRead && result !== undefined);
    for (const each of this.recorded) each.isRead = true;
    return unread.map(({ call, result }) => ({ call, text: textOf(result) }));
  }

  clear(): void {
    this.lastAllowed = undefined;
    this.recorded = [];
  }

  /** The call that was recorded with this result, else the only one that can be meant. */
  take(text: string): Attribution | undefined {
    const index = this.recorded.findLastIndex(({ result }) => result === text);
    const [matched] = index < 0 && this.recorded.length !== 1 ? [] : this.recorded.splice(Math.max(index, 0), 1);
    const call = matched?.call ?? (this.allowed === 1 ? this.lastAllowed : undefined);
    if (index < 0) this.recorded = [];
    this.allowed = 0;
    return call && { call, isCertain: index >= 0 };
  }
}

function textOf(result: unknown): string {
  try {
    return typeof result === "string" ? result : (stringifyJson(result) ?? "");
  } catch {
    // What is not JSON cannot have been shown to a model as it is.
    return "";
  }
}
