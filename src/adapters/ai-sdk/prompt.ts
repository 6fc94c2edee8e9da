import { stringifyJson } from "../../core/json.ts";
import { Conversation, roleOf, textOf } from "../../protocols/conversation.ts";
import { attached, byType, choosing, schema, signed } from "../../protocols/layouts.ts";
import { inlineFile, mediaUrl, unscanned } from "../../protocols/media.ts";
import { collectSlots, type Fields, json, type Layout, opaque, opaqueFields } from "../../protocols/slots.ts";
import { asObject, assertShallow } from "../../protocols/values.ts";
import type { CallOptions } from "./types.ts";

const COMMON = opaqueFields("type providerOptions providerMetadata toolCallId toolName approvalId mediaType kind id");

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
  tools: { ...COMMON, name: opaque, args: opaque, inputSchema: schema },
  responseFormat: { type: opaque, name: opaque, schema },
};

/** The options of providers hold ids and their own keys. Only these hold the application's text. */
const TEXT_OPTIONS = new Set(["instructions", "prediction", "metadata", "user"]);

const providerOptions: Layout = (value, path, slots) => {
  for (const [provider, options] of Object.entries(asObject(value))) {
    for (const [name, option] of Object.entries(asObject(options)))
      if (TEXT_OPTIONS.has(name)) collectSlots({ [name]: option }, {}, [...path, provider], slots);
  }
};

export function readParams({ prompt, tools, responseFormat, providerOptions: options }: CallOptions): Conversation {
  const request = { prompt, tools, responseFormat, providerOptions: options };
  assertShallow(request);
  const conversation = new Conversation(request);
  conversation.addDefinitions({ ...DEFINITIONS, providerOptions });
  for (const tool of tools ?? []) conversation.declare(tool.name, tool.type === "function" && tool.inputSchema);
  for (const [index, { role, content }] of prompt.entries()) {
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
