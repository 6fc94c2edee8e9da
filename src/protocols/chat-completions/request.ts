import type { JsonObject } from "../../core/object.ts";
import { Conversation, roleOf, textOf } from "../conversation.ts";
import { reasoning, schema } from "../layouts.ts";
import { fileData, mediaUrl, unscanned } from "../media.ts";
import { collectSlots, type Fields, json, type Layout, opaque, opaqueFields } from "../slots.ts";
import { asObject, listOfObjects, objectsIn } from "../values.ts";
import { callsOf, SIGNATURES } from "./calls.ts";

/** A participant's name may hold no brackets. Restoring does not need them. */
export const speakerName: Layout = (value, path, slots) => {
  if (typeof value === "string")
    slots.push({ path, text: value, format: "text", write: (text) => text.replace(/[[\]]/g, "") });
};

/** Clients give a URL by itself, or in an object. */
function link(url: Layout): Layout {
  return (value, path, slots) =>
    collectSlots(value, typeof value === "string" ? url : { url, detail: opaque }, path, slots);
}

const PART: Fields = {
  ...opaqueFields("type cache_control prompt_cache_breakpoint"),
  image_url: link(mediaUrl("images")),
  video_url: link(mediaUrl("files")),
  input_audio: unscanned("audio"),
  file: { file_id: unscanned("files"), file_data: fileData },
};

const FUNCTION_CALL: Fields = { name: opaque, arguments: json };

const MESSAGE: Fields = {
  ...opaqueFields("role tool_call_id"),
  name: speakerName,
  content: PART,
  tool_calls: { id: opaque, type: opaque, function: FUNCTION_CALL, custom: { name: opaque }, ...SIGNATURES },
  function_call: FUNCTION_CALL,
  audio: opaqueFields("id data"),
  images: PART,
  reasoning_details: reasoning,
  thinking_blocks: reasoning,
  ...SIGNATURES,
};

const FUNCTION: Fields = { name: opaque, parameters: schema };
const DEFINITIONS: Fields = {
  tools: { type: opaque, cache_control: opaque, function: FUNCTION, custom: { name: opaque } },
  functions: FUNCTION,
  response_format: { type: opaque, json_schema: { name: opaque, schema } },
};

const REST: Fields = {
  // Settings whose values must be one of a few words, or the name of a tool.
  ...opaqueFields(`model tool_choice function_call reasoning_effort service_tier verbosity modalities audio logit_bias
    prompt_cache_retention stream_options`),
  prediction: { type: opaque, content: PART },
};

export function readRequest(request: JsonObject): Conversation {
  const conversation = new Conversation(request);
  const messages = listOfObjects(conversation.take("messages"), "messages", "BAD_INPUT");
  conversation.addDefinitions(DEFINITIONS);
  const tools = objectsIn(request.tools).map((tool) => asObject(tool.function ?? tool.custom));
  for (const tool of [...tools, ...objectsIn(request.functions)]) conversation.declare(tool.name, tool.parameters);

  for (const [index, message] of messages.entries()) {
    const role = roleOf(message.role);
    const slots = collectSlots(message, MESSAGE, ["messages", index], []);
    if (role === "tool") conversation.addResult(message.tool_call_id ?? message.name, slots, message.content);
    else conversation.addMessage(role, slots, textOf(message.content), role === "assistant" ? callsOf(message) : []);
  }
  return conversation.addRest(REST);
}
