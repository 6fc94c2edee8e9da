import { parseJson } from "../../core/json.ts";
import type { JsonObject } from "../../core/object.ts";
import { judgeCall } from "../judge-call.ts";
import type { ReplyGuard } from "../reply-guard.ts";
import { opaqueFields } from "../slots.ts";
import { listOfObjects } from "../values.ts";
import { BLOCK, readCall } from "./blocks.ts";

export const ENVELOPE = opaqueFields("id type role model content stop_reason usage container diagnostics");
/** What is left to scan in a call that has been inspected. */
const INSPECTED = opaqueFields("type id name input caller toolset_name");

export function refusalOf(explanation: string): JsonObject {
  const stop_details = { type: "refusal", category: null, explanation };
  return { stop_reason: "refusal", stop_sequence: null, stop_details };
}

/** Guards the blocks of one message, and knows how the message should then stop. */
export class MessageGuard {
  private readonly reply: ReplyGuard;
  private anyAllowed = false;
  private anyRefused = false;

  constructor(reply: ReplyGuard) {
    this.reply = reply;
  }

  async message(message: JsonObject): Promise<JsonObject> {
    const envelope = await this.reply.guard(message, ENVELOPE);
    if (message.content === undefined) return envelope;
    const content: JsonObject[] = [];
    for (const block of listOfObjects(message.content, "content", "UPSTREAM_FAILED")) {
      const isClientCall = block.type === "tool_use";
      const { guarded, input } = isClientCall
        ? await this.call(block)
        : { guarded: await this.reply.guard(block, BLOCK) };
      content.push(input === undefined ? guarded : { ...guarded, input: parseJson(input || "{}") });
    }
    return this.stopping({ ...envelope, content });
  }

  /** The call and its input as JSON text, or a block that says why it was refused. */
  async call(block: JsonObject, streamedInput?: string): Promise<{ guarded: JsonObject; input?: string }> {
    const call = readCall(block);
    const verdict = await judgeCall(this.reply, { ...call, arguments: streamedInput || call.arguments });
    if ("notice" in verdict) {
      this.anyRefused = true;
      return { guarded: { type: "text", text: verdict.notice, citations: null } };
    }
    this.anyAllowed = true;
    return { guarded: await this.reply.guard({ ...block, input: {} }, INSPECTED), input: verdict.arguments.trim() };
  }

  stopping(fields: JsonObject): JsonObject {
    const noneLeft = this.anyRefused && !this.anyAllowed;
    return noneLeft && fields.stop_reason === "tool_use" ? { ...fields, stop_reason: "end_turn" } : fields;
  }
}

export async function guardReply(reply: ReplyGuard, message: JsonObject): Promise<JsonObject> {
  try {
    return await new MessageGuard(reply).message(message);
  } catch (error) {
    const { id, type, role, model, usage } = message;
    return { id, type, role, model, content: [], ...refusalOf(reply.reasonOf(error)), usage };
  }
}
