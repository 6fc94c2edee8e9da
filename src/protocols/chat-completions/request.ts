import { SallyportError } from "../../core/errors.ts";
import type { Role } from "../../core/finding.ts";
import type { Run } from "../../guard/run.ts";
import { isObject, type JsonObject } from "../json.ts";
import { collectSlots, guardSlots, json, type Layout, opaque, type Slot, schema } from "../slots.ts";

const TEXT_DATA_URL =
  /^data:(?:text\/[\w.+-]+|application\/(?:[\w.-]+\+)?(?:json|xml|yaml|x-yaml|csv|x-sh|sql))(?:;[\w=-]+)*;base64,/i;

/** A text file is scanned. An image, audio or PDF is not text that we can read. */
const fileData: Layout = (value, path, slots) => {
  const header = typeof value === "string" ? TEXT_DATA_URL.exec(value.slice(0, 200))?.[0] : undefined;
  if (header === undefined) return;
  const text = Buffer.from((value as string).slice(header.length), "base64").toString();
  if (/[\0\ufffd]/.test(text))
    throw new SallyportError("BAD_INPUT", "An attached text file is not UTF-8, so it cannot be scanned.");
  slots.push({ path, text, format: "text", write: (guarded) => header + Buffer.from(guarded).toString("base64") });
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

export const FUNCTION_CALL: Layout = { name: opaque, arguments: json };
export const TOOL_CALL: Layout = {
  id: opaque,
  type: opaque,
  function: FUNCTION_CALL,
  custom: { name: opaque },
  extra_content: { google: { thought_signature: opaque } },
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
};

const FUNCTION: Layout = { name: opaque, parameters: schema };
/** What the model reads before the messages. It is scanned first, so that no later turn can change it. */
const PREFIX: Readonly<Record<string, Layout>> = {
  tools: { type: opaque, function: FUNCTION, custom: { name: opaque } },
  functions: FUNCTION,
  response_format: { type: opaque, json_schema: { name: opaque, schema } },
};

const REST: Layout = {
  ...Object.fromEntries(Object.keys(PREFIX).map((key) => [key, opaque])),
  messages: opaque,
  model: opaque,
  logit_bias: opaque,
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
