import { type FunctionTool, getCurrentTrace, type Tool } from "@openai/agents";
import { SallyportError } from "../../core/errors.ts";
import type { Hold } from "../turn.ts";

const MAX_HOLDS = 10_000;

/** Carries the Airlock's decisions from the model's reply to the SDK's guardrails and approvals. */
export class ToolGate {
  /** For each run of the SDK, since some providers number their calls from zero in every conversation. */
  private readonly holdsByTrace = new WeakMap<object, Map<unknown, Hold>>();
  private readonly gated = new WeakMap<object, unknown>();
  private readonly covered = new Set<string>();

  /** Only a function tool has a guardrail with which to refuse a call. */
  canHold(callType: string | undefined, tool: string): Record<Hold["action"], boolean> {
    const ask = this.covered.has(callType === "function_call" ? `function ${tool}` : tool);
    return { ask, deny: ask && callType === "function_call" };
  }

  note(callId: unknown, hold: Hold | undefined): void {
    const { holds } = this;
    if (holds.size >= MAX_HOLDS) {
      // Within a run, a call whose hold was forgotten would go ahead.
      if (getCurrentTrace()) throw new SallyportError("LIMIT_EXCEEDED", `A run can hold back ${MAX_HOLDS} calls.`);
      holds.delete(holds.keys().next().value);
    }
    if (hold !== undefined && holds.get(callId)?.action !== "deny") holds.set(callId, hold);
  }

  /** A new reply may use the id of an earlier call again. */
  forget(callId: unknown): void {
    this.holds.delete(callId);
  }

  /** The same tool, which heeds the decisions. */
  cover<Context>(tool: Tool<Context>): Tool<Context> {
    if (tool.type === "hosted_tool" || tool.type === "computer") return tool;
    this.covered.add(tool.type === "function" ? `function ${tool.name}` : tool.type);
    if (!this.gated.has(tool)) this.gated.set(tool, this.gate(tool as FunctionTool));
    return this.gated.get(tool) as Tool<Context>;
  }

  private gate(tool: FunctionTool): FunctionTool {
    const needsApproval: FunctionTool["needsApproval"] = async (context, input, callId) => {
      const hold = this.holds.get(callId);
      // Nobody is asked about a denied call, which the guardrail then refuses at once.
      return hold === undefined ? tool.needsApproval(context, input, callId) : hold.action === "ask";
    };
    const guardrail: NonNullable<FunctionTool["inputGuardrails"]>[number] = {
      type: "tool_input",
      name: "sallyport",
      run: async ({ toolCall }) => {
        const hold = this.holds.get(toolCall.callId);
        return {
          behavior: hold?.action === "deny" ? { type: "rejectContent", message: hold.reason } : { type: "allow" },
        };
      },
    };
    // A tool's namespace is among properties that a spread would leave out.
    const copy = Object.create(Object.getPrototypeOf(tool), Object.getOwnPropertyDescriptors(tool));
    return Object.assign(copy, { needsApproval, inputGuardrails: [guardrail, ...(tool.inputGuardrails ?? [])] });
  }

  private get holds(): Map<unknown, Hold> {
    const trace = getCurrentTrace() ?? this;
    if (!this.holdsByTrace.has(trace)) this.holdsByTrace.set(trace, new Map());
    return this.holdsByTrace.get(trace)!;
  }
}
