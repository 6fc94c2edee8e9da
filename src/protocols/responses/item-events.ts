import type { JsonObject } from "../../core/object.ts";
import { objectsIn } from "../values.ts";

/** For the items whose content is streamed: the name of its events, and its field. */
const STREAMED = new Map<unknown, readonly [string, string]>([
  ["function_call", ["response.function_call_arguments", "arguments"]],
  ["custom_tool_call", ["response.custom_tool_call_input", "input"]],
  ["output_text", ["response.output_text", "text"]],
  ["refusal", ["response.refusal", "refusal"]],
]);

/** The events that stream a complete call or message, as a provider would have. */
export function eventsFor(item: JsonObject, output_index: number): JsonObject[] {
  const place = { item_id: item.id, output_index };
  const isMessage = item.type === "message";
  const begun = {
    ...emptied(item),
    ...(isMessage && { content: [] }),
    ...(item.status ? { status: "in_progress" } : {}),
  };
  const partEvents = (part: JsonObject, content_index: number) => [
    { type: "response.content_part.added", ...place, content_index, part: emptied(part) },
    ...contentEvents(part, { ...place, content_index, ...(part.type === "output_text" && { logprobs: [] }) }),
    { type: "response.content_part.done", ...place, content_index, part },
  ];
  return [
    { type: "response.output_item.added", output_index, item: begun },
    ...(isMessage ? objectsIn(item.content).flatMap(partEvents) : contentEvents(item, place)),
    { type: "response.output_item.done", output_index, item },
  ];
}

function contentEvents(holder: JsonObject, place: JsonObject): JsonObject[] {
  const [name, field] = STREAMED.get(holder.type) ?? [];
  if (field === undefined) return [];
  return [
    { type: `${name}.delta`, ...place, delta: holder[field] },
    {
      type: `${name}.done`,
      ...place,
      ...(holder.type === "function_call" && { name: holder.name }),
      [field]: holder[field],
    },
  ];
}

/** An item or part as it is announced, before its text. Text that came early might be half of a value. */
export function emptied(holder: JsonObject): JsonObject {
  const empty = { ...holder };
  for (const field of ["text", "refusal", "arguments", "input", "code"])
    if (typeof holder[field] === "string") empty[field] = "";
  for (const field of ["annotations", "logprobs"]) if (holder[field]) empty[field] = [];
  for (const field of ["content", "summary"])
    if (Array.isArray(holder[field])) empty[field] = objectsIn(holder[field]).map(emptied);
  return empty;
}
