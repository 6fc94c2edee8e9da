import type { AIMessage, AIMessageChunk } from "@langchain/core/messages";
import { parseJson, stringifyJson } from "../../core/json.ts";
import { textOf, type WireCall } from "../../protocols/conversation.ts";
import { noticesAfter } from "../../protocols/judge-call.ts";
import { answer, choosing } from "../../protocols/layouts.ts";
import { type Layout, opaque, opaqueFields } from "../../protocols/slots.ts";
import { asObject } from "../../protocols/values.ts";
import type { Hold, Turn } from "../turn.ts";
import { copyOf } from "./messages.ts";

/** By the id of the call. `null` for one that may run. */
export type Holds = Record<string, Hold | null>;

export const CALL_BLOCKS = /^(?:tool_use|tool_call|tool_call_chunk|invalid_tool_call|functionCall)$/;

const textBlocks = choosing(({ type }) => (type === "text" ? { ...opaqueFields("type id"), text: answer } : opaque));

/** Raw copies of the calls and the text, as the model wrote them. */
export function withoutCopies({ additional_kwargs, response_metadata }: AIMessage | AIMessageChunk) {
  const { tool_calls: _calls, function_call: _call, parsed: _parsed, __raw_response, ...kwargs } = additional_kwargs;
  const { output: _output, output_text: _text, logprobs: _logprobs, ...metadata } = asObject(response_metadata);
  return { additional_kwargs: kwargs, response_metadata: metadata };
}

/** Without `holds` to note them in, calls that may not run are taken out. */
export async function judgeCalls(turn: Turn, calls: readonly WireCall[], holds: Holds | undefined) {
  const kept: WireCall[] = [];
  const notices: string[] = [];
  for (const call of calls) {
    const ruling = await turn.judge(call, { ask: holds !== undefined, deny: holds !== undefined });
    if ("notice" in ruling) notices.push(ruling.notice);
    else {
      kept.push({ ...call, arguments: ruling.arguments });
      // Two calls with one id share the graver decision.
      if (holds !== undefined && holds[`${call.id}`]?.action !== "deny")
        holds[`${call.id}`] = ruling.hold ?? holds[`${call.id}`] ?? null;
    }
  }
  return { kept, notices };
}

export async function guardMessage(turn: Turn, message: AIMessage, holds: Holds | undefined): Promise<AIMessage> {
  const { content: given, tool_calls: calls = [], invalid_tool_calls: invalid = [] } = message;
  const isText = typeof given === "string";
  const layout: Layout = isText ? answer : textBlocks;
  const content = await turn.reply.guard(isText ? given : given.filter(({ type }) => !CALL_BLOCKS.test(type)), layout);
  const written = [
    ...calls.map(({ id, name, args }) => ({ id, tool: name, arguments: stringifyJson(args) })),
    ...invalid.map(({ id, name = "", args = "" }) => ({ id, tool: name, arguments: args })),
  ];
  const { kept, notices } = await judgeCalls(turn, written, holds);
  const tool_calls = kept.map(({ id, tool, arguments: text }) => ({
    ...calls.find((call) => call.id === id),
    id,
    name: tool,
    args: parseJson(text || "{}"),
  }));
  const text = notices.length > 0 ? noticesAfter(textOf(content), notices) : "";
  const whole = typeof content === "string" ? content + text : [...content, ...(text ? [{ type: "text", text }] : [])];
  return copyOf(message, { ...withoutCopies(message), content: whole, tool_calls, invalid_tool_calls: [] });
}
