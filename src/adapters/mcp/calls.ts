import { toolSchemaOf } from "../../airlock/schema/tool-schema.ts";
import type { Decision } from "../../core/decision.ts";
import { SallyportError } from "../../core/errors.ts";
import { stringifyJson } from "../../core/json.ts";
import type { JsonObject } from "../../core/object.ts";
import { approvalNotice, refusalNotice } from "../../protocols/notice.ts";
import { asObject } from "../../protocols/values.ts";
import { printable } from "../printable.ts";
import { type Catalog, HOW_TO_ACCEPT, type ListedTool } from "./catalog.ts";
import { differenceOf, whyHeld } from "./describe-pin.ts";
import { type Elicitation, identityOf, type OpenCall } from "./elicitation.ts";
import type { Peer } from "./json-rpc.ts";
import { RESULT } from "./layouts.ts";
import { withRoomForPlaceholders } from "./output-schema.ts";
import type { Session } from "./session.ts";

const MAX_UNFINISHED = 1000;

export interface CallParts {
  readonly session: Session;
  readonly catalog: Catalog;
  readonly elicitation: Elicitation;
  readonly client: Peer;
  readonly log: (line: string) => void;
}

/** Judges tool calls, and guards their results. */
export class Calls {
  private readonly parts: CallParts;
  /** Allowed calls that go on in a later request: a retry with input for the server, or a task's result. */
  private readonly unfinished = new Map<string, Decision>();

  constructor(parts: CallParts) {
    this.parts = parts;
  }

  /** The decision to run the call on, or what to tell the agent in its place. */
  async judge(call: OpenCall): Promise<Decision | string> {
    const { session, catalog, elicitation, log } = this.parts;
    const { params } = call;
    if (params.inputResponses !== undefined || params.requestState !== undefined) {
      const resumed = this.take(retryKey(params, params.requestState));
      if (resumed !== undefined) return resumed;
    }
    const tool = await catalog.find(params);
    if (tool?.hold !== undefined && !(await this.isAccepted(call, tool)))
      return `[Sallyport] This tool is held, and was not run: ${whyHeld(tool.hold)}. ${HOW_TO_ACCEPT}`;
    const { run } = session;
    let decision = await run.inspect({ tool: params.name as string, input: params.arguments });
    if (decision.action === "ask" && elicitation.isOffered(call)) {
      const subject = printable(`Run ${params.name} with ${stringifyJson(params.arguments ?? {})}?`);
      const approved = await elicitation.approves(call, `${approvalNotice(decision)}\n\n${subject}`);
      decision = await run.resolve(decision, { approved, by: "the MCP client's user" });
    }
    if (decision.wouldBe) log(`would have answered "${decision.wouldBe}" to a call. ${decision.violation!.message}`);
    return decision.action === "allow" ? decision : refusalNotice(decision);
  }

  /** The call whose result a request about a task may bring. */
  behind({ taskId }: JsonObject): Decision | undefined {
    return taskId === undefined ? undefined : this.unfinished.get(`task ${taskId}`);
  }

  async finish(decision: Decision, params: JsonObject, result: JsonObject, latencyMs: number): Promise<JsonObject> {
    const { session, catalog } = this.parts;
    const taskId = asObject(result.task).taskId ?? result.taskId;
    if (result.resultType === "input_required") this.keep(retryKey(params, result.requestState), decision);
    else if (taskId !== undefined) this.keep(`task ${taskId}`, decision);
    else await session.run.record(decision, { result: [result.content, result.structuredContent], latencyMs });
    const guarded = await session.receive(result, RESULT, decision);
    const outputSchema = catalog.get(decision.tool)?.definition.outputSchema;
    if (outputSchema !== undefined && guarded.structuredContent !== result.structuredContent) {
      const { validate } = toolSchemaOf(withRoomForPlaceholders(outputSchema));
      if (typeof validate === "function" && validate(guarded.structuredContent) !== undefined) {
        const masked = stringifyJson(guarded.structuredContent);
        throw new SallyportError("BLOCKED", `The tool ran, but masked, its result breaks its schema: ${masked}`);
      }
    }
    return guarded;
  }

  private async isAccepted(call: OpenCall, tool: ListedTool): Promise<boolean> {
    const { catalog, elicitation, client } = this.parts;
    const pin = tool.hold!;
    const subject = printable(`[Sallyport] The tool ${pin.name} is held: ${whyHeld(pin)}.`);
    const question = `${subject}\n\n${differenceOf(pin)}\n\nAccept this definition?`;
    if (!elicitation.isOffered(call) || !(await elicitation.approves(call, question))) return false;
    await catalog.pins.accept(({ digest }) => digest === tool.sighting.digest);
    tool.hold = undefined;
    client.send({ jsonrpc: "2.0", method: "notifications/tools/list_changed" });
    return true;
  }

  private keep(key: string, decision: Decision): void {
    if (this.unfinished.size >= MAX_UNFINISHED) this.take(this.unfinished.keys().next().value!);
    this.unfinished.set(key, decision);
  }

  private take(key: string): Decision | undefined {
    const decision = this.unfinished.get(key);
    this.unfinished.delete(key);
    return decision;
  }
}

const retryKey = (params: JsonObject, requestState: unknown): string => `retry ${requestState} ${identityOf(params)}`;
