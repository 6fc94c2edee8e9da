import { isObject, type JsonObject } from "../../core/object.ts";
import type { Protocol } from "../../guard/guard-middleware.ts";
import { CHAT_COMPLETIONS } from "../chat-completions/index.ts";
import { textOf } from "../conversation.ts";
import { asProtocol, type WireFormat } from "../format.ts";
import { ANTHROPIC } from "../providers.ts";
import type { ReplySummary } from "../summary.ts";
import { asObject, asString, objectsIn } from "../values.ts";
import { isCall, readCall } from "./blocks.ts";
import { guardReply } from "./reply.ts";
import { readRequest } from "./request.ts";
import { MessageStream } from "./stream.ts";

function summarize({ id, type, content, usage }: JsonObject, summary: ReplySummary): void {
  summary.id ??= asString(id);
  if (type === "error") summary.failed = summary.ended = true;
  const answer = summary.answer();
  answer.text += textOf(content);
  for (const block of objectsIn(content)) if (isCall(block)) answer.calls.push(readCall(block));
  if (!isObject(usage)) return;
  // Here "input_tokens" leaves out what was read from the cache or written to it.
  const parts = [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens];
  const input = parts.reduce((sum: number, tokens) => sum + (Number(tokens) || 0), 0);
  summary.count(input, usage.cache_read_input_tokens, usage.output_tokens);
}

function summarizeEvent({ type, message, content_block, delta, usage }: JsonObject, summary: ReplySummary): void {
  summarize(isObject(message) ? message : { type, content: [content_block ?? delta], usage }, summary);
  summary.ended ||= type === "message_stop";
}

export const MESSAGES = {
  name: "messages",
  provider: ANTHROPIC,
  read: readRequest,
  answerFormat: ({ output_config, output_format }) =>
    asObject(output_config).format || output_format ? "json" : "text",
  guardReply,
  summarize,
  dialogue: {
    openStream: (reply) => new MessageStream(reply),
    summarizeEvent,
    errorEvent: (body) => body,
    framing: "named",
    withUserMessage: CHAT_COMPLETIONS.dialogue.withUserMessage,
  },
} satisfies WireFormat;

/** Anthropic's Messages format, typed as your client types it. A blocked reply has the stop reason `refusal`. */
export function anthropicMessages<Params extends object, Reply extends object, Event extends object>(): Protocol<
  Params,
  Reply,
  Event
> {
  return asProtocol(MESSAGES);
}
