import type { BaseMessage } from "@langchain/core/messages";
import { stringifyJson } from "../../core/json.ts";
import type { JsonObject } from "../../core/object.ts";
import { speakerName } from "../../protocols/chat-completions/request.ts";
import { Conversation, roleOf, textOf } from "../../protocols/conversation.ts";
import { attached, choosing, schema, signed } from "../../protocols/layouts.ts";
import { fileData, inlineFile, mediaUrl, unscanned } from "../../protocols/media.ts";
import { collectSlots, type Fields, json, type Layout, opaque, opaqueFields } from "../../protocols/slots.ts";
import { asObject, asString, assertShallow, objectsIn } from "../../protocols/values.ts";
import { textOptions } from "../text-options.ts";

const ROLES: Readonly<Record<string, string>> = { human: "user", ai: "assistant" };

const IDS = opaqueFields(`type id index name tool_use_id call_id cache_control mimeType mime_type media_type source_type
  detail signature thoughtSignature encrypted_content extras`);

/** LangChain's own blocks, and those of the providers, which it passes on as they are. */
const BLOCK: Layout = choosing((block) => {
  const { type, signature, mimeType = block.mime_type ?? block.media_type } = block;
  if (type === "redacted_thinking") return opaque;
  if (signature) return signed(IDS);
  const link = mediaUrl(type === "image" || type === "image_url" ? "images" : "files");
  const isMedia = /^(?:image|image_url|audio|video|file|url)$/.test(String(type));
  const fields: Fields = {
    ...IDS,
    ...(isMedia && { url: link }),
    data: type === "text" ? {} : inlineFile(mimeType),
    fileId: unscanned("files"),
    file: { file_id: unscanned("files"), file_data: fileData },
    image_url: typeof block.image_url === "string" ? link : { url: link, detail: opaque },
    input_audio: unscanned("audio"),
    source: BLOCK,
    content: BLOCK,
    input: json,
    args: json,
  };
  return type === "document" || type === "text-plain" ? attached(fields) : fields;
});

const CALL: Fields = { ...IDS, args: json, function: { name: opaque, arguments: json } };

/** The other keys of `additional_kwargs` are a provider's own, and go back to it as they came. */
const KWARGS = ["tool_calls", "function_call", "reasoning_content", "refusal"];

const MESSAGE: Fields = {
  name: speakerName,
  content: BLOCK,
  tool_calls: CALL,
  invalid_tool_calls: CALL,
  kwargs: { tool_calls: CALL, function_call: CALL.function! },
};

const TOOL: Fields = { type: opaque, function: { name: opaque, parameters: schema } };

function fieldsOf(message: BaseMessage): JsonObject {
  const { type, content, tool_calls, invalid_tool_calls, additional_kwargs } = message as BaseMessage & JsonObject;
  const kwargs = Object.fromEntries(Object.entries(additional_kwargs).filter(([key]) => KWARGS.includes(key)));
  // The name of a result is that of its tool, and must match.
  const name = type === "tool" || type === "function" ? undefined : message.name;
  return { name, content, tool_calls, invalid_tool_calls, kwargs };
}

/** `tools` are in the Chat Completions format, or in a provider's own. */
export function readMessages(
  given: readonly BaseMessage[],
  tools: readonly JsonObject[],
  options: JsonObject,
): Conversation {
  const messages = given.map(fieldsOf);
  assertShallow([messages, tools, options]);
  const conversation = new Conversation({ messages, tools, options });
  conversation.addDefinitions({
    tools: choosing((tool) => (tool.function ? TOOL : textOptions)),
    options: textOptions,
  });
  for (const tool of tools) {
    const { name = tool.name ?? tool.type, parameters = tool.input_schema } = asObject(tool.function);
    conversation.declare(name, parameters);
  }
  for (const [index, message] of messages.entries()) {
    const { type, role: stated, tool_call_id } = given[index] as BaseMessage & JsonObject;
    const role = roleOf(ROLES[type] ?? stated ?? type);
    const slots = collectSlots(message, MESSAGE, ["messages", index], []);
    const calls = objectsIn(message.tool_calls).map(({ id, name, args }) => ({
      id: asString(id),
      tool: String(name),
      arguments: stringifyJson(args ?? {}),
    }));
    if (role === "tool") conversation.addResult(tool_call_id, slots, message.content);
    else conversation.addMessage(role, slots, textOf(message.content), calls);
  }
  return conversation;
}

/** A message of the same class, with other fields. The application's own is never changed. */
export function copyOf<Message extends BaseMessage>(message: Message, fields: JsonObject): Message {
  const lc_kwargs = { ...message.lc_kwargs, ...fields };
  return Object.assign(Object.create(Object.getPrototypeOf(message)), message, fields, { lc_kwargs });
}

export function writeMessages(given: readonly BaseMessage[], before: unknown, after: unknown): BaseMessage[] {
  const [read, guarded] = [objectsIn(before), objectsIn(after)];
  return given.map((message, index) => {
    if (guarded[index] === read[index]) return message;
    const { kwargs, ...fields } = guarded[index]!;
    // OpenAI's models send this copy of a reply in place of its content.
    const { output: _, ...response_metadata } = asObject(message.response_metadata);
    const additional_kwargs = { ...message.additional_kwargs, ...asObject(kwargs) };
    const present = Object.entries(fields).filter(([, value]) => value !== undefined);
    return copyOf(message, { ...Object.fromEntries(present), additional_kwargs, response_metadata });
  });
}
