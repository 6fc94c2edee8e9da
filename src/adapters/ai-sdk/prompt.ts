import { stringifyJson } from "../../core/json.ts";
import { speakerName } from "../../protocols/chat-completions/request.ts";
import { Conversation, roleOf, textOf } from "../../protocols/conversation.ts";
import { attached, byType, choosing, schema, signed } from "../../protocols/layouts.ts";
import { inlineFile, mediaUrl, unscanned } from "../../protocols/media.ts";
import { collectSlots, type Fields, json, type Layout, opaque, opaqueFields } from "../../protocols/slots.ts";
import { asObject, assertShallow } from "../../protocols/values.ts";
import { providerOptions, textOptions } from "../text-options.ts";
import type { CallOptions } from "./types.ts";

const COMMON: Fields = {
  ...opaqueFields("type providerMetadata toolCallId toolName approvalId mediaType kind id"),
  providerOptions,
};

const url: Layout = (value, path, slots) => {
  for (const slot of collectSlots(String(value), mediaUrl("files"), path, []))
    slots.push({ ...slot, write: (text) => new URL(slot.write ? String(slot.write(text)) : text) });
};

const fileOf = (mediaType: unknown): Fields => ({
  ...COMMON,
  data: { type: opaque, data: inlineFile(mediaType), url, reference: unscanned("files"), text: attached({}) },
});

const output: Layout = byType(COMMON, {
  json: { value: json },
  "error-json": { value: json },
  content: { value: choosing(() => PART) },
});

/** A provider keeps its signature among its own options, each under another name. */
export const PART: Layout = choosing(({ type, mediaType, providerOptions, providerMetadata = providerOptions }) => {
  if (type === "file" || type === "reasoning-file") return fileOf(mediaType);
  return type === "reasoning" && providerMetadata ? signed(COMMON) : { ...COMMON, input: json, output };
});

const DEFINITIONS: Fields = {
  tools: { ...COMMON, name: opaque, args: textOptions, inputSchema: schema },
  responseFormat: { type: opaque, name: opaque, schema },
  stopSequences: {},
  providerOptions,
};

/** A message's own options may also name its speaker. */
const messageOptions: Layout = (value, path, slots) => {
  collectSlots(value, providerOptions, path, slots);
  for (const [provider, options] of Object.entries(asObject(value)))
    collectSlots(asObject(options).name, speakerName, [...path, provider, "name"], slots);
};

export function readParams({
  prompt,
  tools,
  responseFormat,
  stopSequences,
  providerOptions: options,
}: CallOptions): Conversation {
  const request = { prompt, tools, responseFormat, stopSequences, providerOptions: options };
  assertShallow(request);
  const conversation = new Conversation(request);
  conversation.addDefinitions(DEFINITIONS);
  for (const tool of tools ?? []) conversation.declare(tool.name, tool.type === "function" && tool.inputSchema);
  for (const [index, { role, content, providerOptions: own }] of prompt.entries()) {
    const path = ["prompt", index, "content"];
    const parts = typeof content === "string" ? [content] : content;
    const slotsAt = (at: number) => collectSlots(parts[at], PART, parts === content ? [...path, at] : path, []);
    const isResult = (part: (typeof parts)[number]) => typeof part !== "string" && part.type === "tool-result";
    const calls = parts.flatMap((part) =>
      typeof part !== "string" && part.type === "tool-call"
        ? [{ id: part.toolCallId, tool: part.toolName, arguments: stringifyJson(part.input ?? {}) }]
        : [],
    );
    const slots = parts.flatMap((part, at) => (isResult(part) ? [] : slotsAt(at)));
    if (own !== undefined) collectSlots(own, messageOptions, ["prompt", index, "providerOptions"], slots);
    if (role !== "tool" || slots.length > 0) conversation.addMessage(roleOf(role), slots, textOf(content), calls);
    for (const [at, part] of parts.entries())
      if (isResult(part)) conversation.addResult(part.toolCallId, slotsAt(at), part.output);
  }
  return conversation;
}

/** The option, if any, by which the provider holds the history. */
export function historyHiddenBy({ providerOptions: options = {} }: CallOptions): string | undefined {
  const hiding = ["previousResponseId", "conversation", "previousInteractionId"];
  return hiding.find((name) => Object.values(options).some((each) => each?.[name]));
}
