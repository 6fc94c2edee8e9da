import { isObject, type JsonObject } from "../../core/object.ts";
import type { Protocol } from "../../guard/guard-middleware.ts";
import { textOf } from "../conversation.ts";
import { asProtocol, type WireFormat } from "../format.ts";
import { OPENAI } from "../providers.ts";
import type { ReplySummary } from "../summary.ts";
import { asObject, asString, objectsIn } from "../values.ts";
import { callsOf } from "./calls.ts";
import { guardReply } from "./reply.ts";
import { readRequest } from "./request.ts";
import { ChunkStream } from "./stream.ts";

/** A whole reply and a chunk differ only in the name of the message. */
function summarize({ id, choices, usage, error }: JsonObject, summary: ReplySummary): void {
  summary.id ??= asString(id);
  if (error) summary.failed = summary.ended = true;
  if (isObject(usage))
    summary.count(usage.prompt_tokens, asObject(usage.prompt_tokens_details).cached_tokens, usage.completion_tokens);
  for (const { index = 0, delta, message = delta, finish_reason } of objectsIn(choices)) {
    if (finish_reason) summary.unfinished.delete(index);
    else if (!summary.answers.has(index)) summary.unfinished.add(index);
    const answer = summary.answer(index);
    if (!isObject(message)) continue;
    answer.text += textOf(message.content);
    // In a stream, only the first piece of a call has its name.
    if (message.tool_calls || message.function_call)
      for (const call of callsOf(message)) if (call.tool !== "") answer.calls.push(call);
  }
}

export const CHAT_COMPLETIONS = {
  name: "chat-completions",
  provider: OPENAI,
  read: readRequest,
  answerFormat: ({ response_format }) =>
    asString(asObject(response_format).type)?.startsWith("json") ? "json" : "text",
  guardReply,
  summarize,
  dialogue: {
    openStream: (reply) => new ChunkStream(reply),
    summarizeEvent: summarize,
    errorEvent: (body) => body,
    framing: "plain",
    withUserMessage: (request, content) => ({
      ...request,
      messages: [...objectsIn(request.messages), { role: "user", content }],
    }),
  },
} satisfies WireFormat;

/**
 * OpenAI's Chat Completions format, typed as your client types it. A blocked request is a `BLOCKED`
 * error; a blocked reply ends with the finish reason `content_filter`.
 */
export function chatCompletions<Params extends object, Reply extends object, Chunk extends object>(): Protocol<
  Params,
  Reply,
  Chunk
> {
  return asProtocol(CHAT_COMPLETIONS);
}
