import { isObject, type JsonObject } from "../../core/object.ts";
import type { Protocol } from "../../guard/guard-middleware.ts";
import { asProtocol, type WireFormat } from "../format.ts";
import { OPENAI } from "../providers.ts";
import type { ReplySummary } from "../summary.ts";
import { asObject, asString, objectsIn } from "../values.ts";
import { readCall } from "./calls.ts";
import { guardReply, outputText } from "./reply.ts";
import { readRequest } from "./request.ts";
import { errorEvent, ResponseStream } from "./stream.ts";

function summarize({ id, output, usage, status }: JsonObject, summary: ReplySummary): void {
  const items = objectsIn(output);
  summary.id ??= asString(id);
  summary.failed ||= status === "failed";
  if (items.length > 0)
    summary.answers.set(0, {
      text: outputText(items),
      calls: items.flatMap((item) => readCall(item) ?? []),
      itemIds: items.flatMap((item) => asString(item.id) ?? []),
    });
  if (isObject(usage))
    summary.count(usage.input_tokens, asObject(usage.input_tokens_details).cached_tokens, usage.output_tokens);
}

function summarizeEvent({ type, response, item, delta }: JsonObject, summary: ReplySummary): void {
  if (isObject(response)) summarize(response, summary);
  if (type === "response.output_text.delta") summary.answer().text += asString(delta) ?? "";
  const call = type === "response.output_item.done" ? readCall(asObject(item)) : undefined;
  if (call !== undefined) summary.answer().calls.push(call);
  summary.failed ||= type === "error" || type === "response.failed";
  summary.ended ||= summary.failed || type === "response.completed" || type === "response.incomplete";
}

/** The request's input as a list of items, which it need not be. */
export function inputItems({ input }: JsonObject): JsonObject[] {
  return typeof input === "string" ? [{ role: "user", content: input }] : objectsIn(input);
}

export const RESPONSES = {
  name: "responses",
  provider: OPENAI,
  read: readRequest,
  canHideHistory: true,
  answerFormat: ({ text }) => (asString(asObject(asObject(text).format).type)?.startsWith("json") ? "json" : "text"),
  guardReply,
  summarize,
  dialogue: {
    openStream: (reply) => new ResponseStream(reply),
    summarizeEvent,
    errorEvent,
    framing: "named",
    withUserMessage: (request, content) => ({ ...request, input: [...inputItems(request), { role: "user", content }] }),
  },
} satisfies WireFormat;

/**
 * OpenAI's Responses format, typed as your client types it. A blocked reply is incomplete, for the reason
 * `content_filter`. With `previous_response_id`, give every turn the same run.
 */
export function openaiResponses<Params extends object, Reply extends object, Event extends object>(): Protocol<
  Params,
  Reply,
  Event
> {
  return asProtocol(RESPONSES);
}
