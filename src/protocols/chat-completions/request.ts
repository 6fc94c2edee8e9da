import { isUtf8 } from "node:buffer";
import { SallyportError } from "../../core/errors.ts";
import type { Role } from "../../core/finding.ts";
import { isObject, type JsonObject } from "../../core/object.ts";
import type { Run } from "../../guard/run.ts";
import { collectSlots, guardSlots, json, type Layout, opaque, type Slot, schema } from "../slots.ts";

const DATA_URL = /^data:[^,]{0,200},/i;
const NOT_TEXT = /^data:(?:image\/(?!svg)|audio\/|video\/|application\/pdf)/i;

/** A file is scanned if it is text, whatever it is declared to be. Images, audio and PDFs are not read. */
const fileData: Layout = (value, path, slots) => {
  if (typeof value !== "string" || NOT_TEXT.test(value)) return;
  const header = DATA_URL.exec(value)?.[0] ?? "";
  const isBase64 = header === "" ? /^[\w+/=\r\n-]*$/.test(value) : /base64,$/i.test(header);
  if (!isBase64) return collectSlots(value, {}, path, slots);
  const bytes = Buffer.from(value.slice(header.length), "base64");
  const isText = isUtf8(bytes) && !bytes.includes(0) && bytes.toString("latin1", 0, 5) !== "%PDF-";
  const write = (guarded: string) => header + Buffer.from(guarded).toString("base64");
  if (isText) slots.push({ path, text: bytes.toString(), format: "text", write });
  else if (/^data:text\//i.test(header))
    throw new SallyportError("BAD_INPUT", "An attached text file is not UTF-8, so it cannot be scanned.");
};

/** A participant's name may hold no brackets. Restoring does not need them. */
const name: Layout = (value, path, slots) => {
  if (typeof value === "string")
    slots.push({ path, text: value, format: "text", write: (text) => text.replace(/[[\]]/g, "") });
};

/** Reasoning that a provider signed or encrypted must come back as it was issued. */
const reasoning: Layout = (value, path, slots) => {
  if (!Array.isArray(value)) return collectSlots(value, json, path, slots);
  for (const [index, block] of value.entries()) {
    const sealed = isObject(block) && Boolean(block.signature || block.data);
    if (!sealed) collectSlots(block, { type: opaque, id: opaque }, [...path, index], slots);
  }
};

const PART: Layout = {
  type: opaque,
  cache_control: opaque,
  image_url: opaque,
  input_audio: opaque,
  file: { file_id: opaque, file_data: fileData },
};

export const SIGNATURES = {
  extra_content: { google: { thought_signature: opaque } },
  provider_specific_fields: { thought_signature: opaque, thought_signatures: opaque },
};
export const FUNCTION_CALL: Layout = { name: opaque, arguments: json };
export const TOOL_CALL: Layout = {
  id: opaque,
  type: opaque,
  function: FUNCTION_CALL,
  custom: { name: opaque },
  ...SIGNATURES,
};

const MESSAGE: Layout = {
  role: opaque,
  name,
  content: PART,
  tool_call_id: opaque,
  tool_calls: TOOL_CALL,
  function_call: FUNCTION_CALL,
  audio: { id: opaque, data: opaque },
  reasoning_details: reasoning,
  thinking_blocks: reasoning,
  ...SIGNATURES,
};

const FUNCTION: Layout = { name: opaque, parameters: schema };
/** What the model reads before the messages. It is scanned first, so that no later turn can change it. */
const PREFIX: Readonly<Record<string, Layout>> = {
  tools: { type: opaque, function: FUNCTION, custom: { name: opaque } },
  functions: FUNCTION,
  response_format: { type: opaque, json_schema: { name: opaque, schema } },
};

/** Settings whose values must be one of a few words, or the name of a tool. */
const SETTINGS = `model tool_choice function_call reasoning_effort service_tier verbosity modalities audio logit_bias
  prompt_cache_retention stream_options`.split(/\s+/);

const REST: Layout = {
  ...Object.fromEntries([...Object.keys(PREFIX), "messages", ...SETTINGS].map((key) => [key, opaque])),
  prediction: { type: opaque, content: PART },
};

/** Any other role, such as `function`, carries text that the application did not write. */
const ROLES = new Map<unknown, Role>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["assistant", "assistant"],
]);

export function guardRequest<Request extends object>(run: Run, request: Request): Promise<Request> {
  const { messages } = request as JsonObject;
  if (!Array.isArray(messages) || !messages.every(isObject)) {
    throw new SallyportError("BAD_INPUT", '"messages" must be a list of objects.');
  }
  const slots: Slot[] = [];
  for (const [key, layout] of Object.entries(PREFIX)) collectSlots((request as JsonObject)[key], layout, [key], slots);
  collectSlots(messages, MESSAGE, ["messages"], slots);
  collectSlots(request, REST, [], slots);
  return guardSlots(request, slots, ({ text, format, path }) => {
    const role = path[0] === "messages" ? ROLES.get(messages[path[1] as number]?.role) : undefined;
    return run.input(text, { role: role ?? "tool", format });
  });
}
