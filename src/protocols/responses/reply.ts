import { stringifyJson } from "../../core/json.ts";
import type { JsonObject } from "../../core/object.ts";
import { shiftAnnotations } from "../annotations.ts";
import { judgeCall } from "../judge-call.ts";
import { hasMasked, type ReplyGuard } from "../reply-guard.ts";
import { type Fields, opaque, opaqueFields } from "../slots.ts";
import { listOfObjects, objectsIn } from "../values.ts";
import { callTypeOf, readCall, refusedResult } from "./calls.ts";
import { ITEM, ITEM_IDS, PART, TOOL } from "./items.ts";
import { noticeItem } from "./notice.ts";
import { declareFrom } from "./request.ts";

const ENVELOPE: Fields = {
  ...opaqueFields(`id object status model output output_text usage previous_response_id service_tier truncation
    tool_choice reasoning incomplete_details prompt_cache_retention prompt_cache_options moderation`),
  instructions: ITEM,
  tools: TOOL,
};
/** A response repeats these fields of its request. They hold schemas, and nothing that the model wrote. */
const REPEATED_DEFINITIONS = ["tools", "text"];
/** These it repeats too. They are restored, but they cannot block the reply. */
const REPEATED_TEXTS = ["instructions", "prompt", "metadata", "user", "safety_identifier", "prompt_cache_key"];

/** Guards one response, however many copies of its parts a stream carries. */
export class ResponseGuard {
  private readonly reply: ReplyGuard;
  private readonly envelope: Fields;
  /** A call is inspected once, and its later copies get the same outcome. */
  private readonly judged = new Map<string, JsonObject>();

  constructor(reply: ReplyGuard) {
    const { request } = reply.conversation;
    const repeated = [...REPEATED_DEFINITIONS, ...REPEATED_TEXTS].filter((field) => request[field]);
    this.reply = reply;
    this.envelope = { ...ENVELOPE, ...Object.fromEntries(repeated.map((field) => [field, opaque])) };
  }

  /** The response with these items, which have been guarded, as its output. */
  async withOutput(response: JsonObject, output: readonly JsonObject[]): Promise<JsonObject> {
    const guarded: JsonObject = { ...(await this.reply.guard(response, this.envelope)), output };
    for (const field of REPEATED_TEXTS) {
      if (this.envelope[field] !== opaque || !response[field]) continue;
      const restored = await this.reply.guard({ [field]: response[field] }, {}).catch(() => ({ [field]: null }));
      guarded[field] = restored[field];
    }
    if (response.output_text !== undefined) guarded.output_text = outputText(output);
    return guarded;
  }

  async response(response: JsonObject): Promise<JsonObject> {
    const output: JsonObject[] = [];
    for (const item of listOfObjects(response.output ?? [], "output", "UPSTREAM_FAILED"))
      output.push(await this.item(item));
    return this.withOutput(response, output);
  }

  /** A response that a scanner cut short. */
  filtered({ id, object, created_at, model, usage }: JsonObject, output: readonly JsonObject[]): JsonObject {
    const incomplete_details = { reason: "content_filter" };
    return { id, object, created_at, model, status: "incomplete", error: null, incomplete_details, output, usage };
  }

  /** The item, or a message that says why its call was refused. */
  async item(item: JsonObject): Promise<JsonObject> {
    if (callTypeOf(item) !== undefined) return this.call(item);
    if (item.type !== "message" || !Array.isArray(item.content)) {
      this.declareToolsIn(item);
      return this.reply.guard(item, ITEM);
    }
    const content: JsonObject[] = [];
    for (const part of objectsIn(item.content)) content.push(await this.part(part));
    return { ...(await this.reply.guard({ ...item, content: [] }, ITEM)), content };
  }

  async part(written: JsonObject): Promise<JsonObject> {
    const { reply } = this;
    const part = await reply.guard(written, PART);
    if (part.text === written.text || typeof written.text !== "string") return part;
    const changed = { ...part };
    if (part.annotations)
      changed.annotations = await shiftAnnotations(reply, part.annotations, written.text, part.text);
    // Log probabilities spell the text out again, token by token.
    if (part.logprobs && hasMasked(await reply.scan(written.text, reply.answerFormat))) changed.logprobs = [];
    return changed;
  }

  private declareToolsIn(item: JsonObject): void {
    const { conversation, run } = this.reply;
    const known = conversation.tools.length;
    declareFrom(conversation, item);
    if (conversation.tools.length > known) run.declareTools(conversation.tools.slice(known));
  }

  private async call(item: JsonObject): Promise<JsonObject> {
    const key = stringifyJson([item.id, readCall(item)]);
    const judged = this.judged.get(key) ?? (await this.judge(item));
    this.judged.set(key, judged);
    return judged;
  }

  private async judge(item: JsonObject): Promise<JsonObject> {
    const { reply } = this;
    const type = callTypeOf(item)!;
    const verdict = await judgeCall(reply, readCall(item)!);
    if ("notice" in verdict) {
      reply.owedResults.push(refusedResult(item, verdict.notice));
      // A client that asked for JSON would fail to parse a notice in the text.
      return noticeItem(verdict.notice, reply.answerFormat === "json" ? "refusal" : "output_text");
    }
    const inspected = { ...ITEM_IDS, ...opaqueFields(type.fields.join(" ")) };
    return reply.guard({ ...item, ...type.write(verdict.arguments) }, inspected);
  }
}

export function outputText(output: readonly JsonObject[]): string {
  const parts = output.flatMap(({ type, content }) => (type === "message" ? objectsIn(content) : []));
  return parts.map(({ type, text }) => (type === "output_text" ? text : "")).join("");
}

export async function guardReply(reply: ReplyGuard, response: JsonObject): Promise<JsonObject> {
  const guard = new ResponseGuard(reply);
  try {
    return await guard.response(response);
  } catch (error) {
    return guard.filtered(response, [noticeItem(reply.reasonOf(error), "refusal")]);
  }
}
