import type { ModelRequest } from "@openai/agents";
import { stringifyJson } from "../../core/json.ts";
import type { JsonObject } from "../../core/object.ts";
import { Conversation, roleOf, textOf, type WireCall } from "../../protocols/conversation.ts";
import { choosing, schema, signed } from "../../protocols/layouts.ts";
import { fileData, inlineFile, mediaUrl, unscanned } from "../../protocols/media.ts";
import { collectSlots, type Fields, json, type Layout, opaque, opaqueFields } from "../../protocols/slots.ts";
import { asObject, asString, assertShallow, objectsIn } from "../../protocols/values.ts";
import { textOptions } from "../text-options.ts";

/** An item's `providerData` is the provider's own, and goes back to it as it came. */
export const IDS = opaqueFields(`type id callId call_id role status name namespace phase caller execution detail format
  mediaType fingerprint encrypted_content promptCacheBreakpoint providerData`);

function media(kind: "images" | "files"): Layout {
  const link: Layout = (value, path, slots) =>
    collectSlots(value, /^https?:/.test(String(value)) ? mediaUrl(kind) : fileData, path, slots);
  const reference = choosing(({ mediaType }) => ({
    ...IDS,
    data: inlineFile(mediaType),
    url: link,
    id: unscanned(kind),
    fileId: unscanned(kind),
  }));
  return (value, path, slots) => collectSlots(value, typeof value === "string" ? link : reference, path, slots);
}

const PART: Fields = {
  ...IDS,
  image: media("images"),
  file: media("files"),
  audio: unscanned("audio"),
  data: unscanned("images"),
};

const ITEM_FIELDS: Fields = { ...IDS, content: PART, rawContent: IDS, output: PART, arguments: json, tools: schema };

export const ITEM = choosing(({ type }) => (type === "reasoning" ? signed(ITEM_FIELDS) : ITEM_FIELDS));

const DEFINITIONS: Fields = {
  tools: {
    ...IDS,
    parameters: schema,
    outputSchema: schema,
    environment: opaque,
    allowedCallers: opaque,
    providerData: textOptions,
  },
  handoffs: { toolName: opaque, inputJsonSchema: schema },
  outputType: { ...IDS, schema },
  prompt: { promptId: opaque, version: opaque },
  providerData: textOptions,
};

/** The field that holds the arguments of each kind of call that runs in the application, and the tool's name. */
const CALL_TYPES: Readonly<Record<string, readonly [field: string, tool?: string]>> = {
  function_call: ["arguments"],
  shell_call: ["action", "shell"],
  apply_patch_call: ["operation", "apply_patch"],
  computer_call: ["action", "computer"],
};

export function callOf(item: JsonObject): (WireCall & { readonly field: string }) | undefined {
  if (!Object.hasOwn(CALL_TYPES, String(item.type))) return undefined;
  const [usual, tool = String(item.name)] = CALL_TYPES[String(item.type)]!;
  const field = item.actions === undefined ? usual : "actions";
  const text = asString(item[field]) ?? stringifyJson(item[field] ?? {});
  return { id: asString(item.callId), tool, group: asString(item.namespace), arguments: text, field };
}

export function readRequest({
  systemInstructions,
  input,
  tools,
  handoffs,
  outputType,
  prompt,
  modelSettings,
}: ModelRequest) {
  const { providerData } = modelSettings;
  const request = { systemInstructions, input, tools, handoffs, outputType, prompt, providerData };
  assertShallow(request);
  const conversation = new Conversation(request);
  conversation.addDefinitions(DEFINITIONS);
  for (const tool of tools) {
    if (tool.type === "function") conversation.declare(tool.name, tool.parameters, { group: tool.namespace });
    else if (tool.type !== "hosted_tool") conversation.declare(tool.type);
  }
  for (const { toolName, inputJsonSchema } of handoffs) conversation.declare(toolName, inputJsonSchema);
  conversation.addMessage("system", collectSlots(systemInstructions, {}, ["systemInstructions"], []), "");
  if (typeof input === "string") conversation.addMessage("user", collectSlots(input, {}, ["input"], []), input);
  for (const [index, item] of objectsIn(input).entries()) {
    const slots = collectSlots(item, ITEM, ["input", index], []);
    const call = callOf(item);
    if (call !== undefined || item.type === "reasoning")
      conversation.addMessage("assistant", slots, "", call && [call]);
    else if (item.role === undefined)
      conversation.addResult(item.callId, slots, asObject(item.output).text ?? item.output);
    else conversation.addMessage(roleOf(item.role), slots, textOf(item.content));
  }
  return conversation;
}

/** The setting, if any, by which the provider holds the history. */
export function historyHiddenBy(request: ModelRequest): string | undefined {
  const { providerData } = request.modelSettings;
  return (
    (["previousResponseId", "conversationId"] as const).find((name) => request[name]) ??
    ["previous_response_id", "conversation"].find((name) => providerData?.[name])
  );
}
