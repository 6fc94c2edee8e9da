import type { GenericToolApprovalFunction, ToolApprovalConfiguration, ToolApprovalStatus, ToolSet } from "ai";
import { SallyportError } from "../../core/errors.ts";
import type { Hold } from "../turn.ts";
import type { Gate } from "./reply.ts";

type Approval = GenericToolApprovalFunction<ToolSet, never, unknown>;
type Request = Parameters<Approval>[0];

const MAX_UNSEEN = 10_000;

/** Carries the Airlock's decisions into the SDK's approval flow, beside the application's own. */
export class ApprovalGate implements Gate {
  /** The same tools, which refuse a held call if the approval flow never saw it. */
  readonly tools: ToolSet;
  private readonly own: ToolApprovalConfiguration<ToolSet, unknown> | undefined;
  private readonly unseen = new Set<string>();

  constructor(tools: ToolSet, own: ToolApprovalConfiguration<ToolSet, unknown> | undefined) {
    this.own = own;
    this.tools = Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, this.watched(tool)]));
  }

  /** A tool without `execute` runs in the application or its browser, where nothing would hold it. */
  covers(tool: string): boolean {
    return Object.hasOwn(this.tools, tool) && this.tools[tool]!.execute !== undefined;
  }

  hold(toolCallId: string): void {
    if (this.unseen.size >= MAX_UNSEEN) this.unseen.delete(this.unseen.values().next().value!);
    this.unseen.add(toolCallId);
  }

  readonly toolApproval: Approval = async (request) => {
    const { toolCallId, providerMetadata } = request.toolCall;
    const hold = providerMetadata?.sallyport as Hold | undefined;
    this.unseen.delete(toolCallId);
    if (hold?.action === "deny") return { type: "denied", reason: hold.reason };
    const own = await this.ownStatus(request);
    const isDenied = (typeof own === "object" ? own.type : own) === "denied";
    return hold === undefined || isDenied ? own : { type: "user-approval", reason: hold.reason };
  };

  /** A function in `toolApproval` makes the SDK skip its other two ways to ask, so they are followed here. */
  private async ownStatus(request: Request): Promise<ToolApprovalStatus> {
    if (typeof this.own === "function") return this.own(request);
    const { toolCall, messages, runtimeContext, tools, toolsContext } = request;
    const { toolName, toolCallId, input } = toolCall;
    const context = (toolsContext as Record<string, never> | undefined)?.[toolName] as never;
    const status = this.own !== undefined && Object.hasOwn(this.own, toolName) ? this.own[toolName] : undefined;
    if (typeof status === "function")
      return status(input as never, { toolCallId, messages, runtimeContext, toolContext: context });
    if (status !== undefined) return status;
    const needs = tools?.[toolName]?.needsApproval;
    const asks = typeof needs === "function" ? await needs(input as never, { toolCallId, messages, context }) : needs;
    return asks ? "user-approval" : undefined;
  }

  private watched(tool: ToolSet[string]): ToolSet[string] {
    if (tool.execute === undefined) return tool;
    const execute = (input: unknown, options: { toolCallId: string }) => {
      if (!this.unseen.delete(options.toolCallId)) return tool.execute!(input as never, options as never);
      const help = "Give your own toolApproval to guarded(), so that it does not replace Sallyport's.";
      throw new SallyportError("BLOCKED", `Sallyport held this call, and it was not run. ${help}`);
    };
    return { ...tool, execute } as ToolSet[string];
  }
}
