import { SallyportError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/object.ts";
import { Conversation, type HistoryCall, roleOf, textOf } from "../conversation.ts";
import { choosing, schema } from "../layouts.ts";
import { collectSlots, type Fields, opaque, opaqueFields, type Path } from "../slots.ts";
import { asString, listOfObjects, objectsIn } from "../values.ts";
import { readCall, toolName } from "./calls.ts";
import { ITEM, PART, TOOL } from "./items.ts";
import { withoutNoticeIds } from "./notice.ts";

const VARIABLES = choosing((variables) => Object.fromEntries(Object.keys(variables).map((name) => [name, PART])));

const DEFINITIONS: Fields = {
  tools: TOOL,
  text: { verbosity: opaque, format: { type: opaque, name: opaque, schema } },
};
const PROMPT: Fields = { id: opaque, version: opaque, variables: VARIABLES };

const REST = opaqueFields(`model tool_choice include reasoning service_tier truncation previous_response_id
  prompt_cache_retention prompt_cache_options stream_options context_management moderation`);

const UNGUARDABLE: Readonly<Record<string, string>> = {
  background: "Its reply would be fetched later, by a path that is not guarded. Stream it instead.",
  conversation: "It can hold items that were never scanned. Use previous_response_id, or send the history.",
};

export function readRequest(request: JsonObject, earlierCalls?: readonly HistoryCall[]): Conversation {
  for (const field in UNGUARDABLE) {
    if (request[field]) throw new SallyportError("BAD_INPUT", `"${field}" cannot be guarded. ${UNGUARDABLE[field]}`);
  }
  const conversation = new Conversation(withoutNoticeIds(request), earlierCalls);
  conversation.addDefinitions(DEFINITIONS);
  declare(conversation, request.tools, false);

  const instructions = conversation.take("instructions");
  if (instructions)
    conversation.addMessage("system", collectSlots(instructions, ITEM, ["instructions"], []), textOf(instructions));
  // The variables of a stored prompt are sent with every turn, so they do not begin one.
  const prompt = conversation.take("prompt");
  if (prompt) conversation.addMessage("system", collectSlots(prompt, PROMPT, ["prompt"], []), "");

  const input = conversation.take("input") ?? [];
  if (typeof input === "string") conversation.addMessage("user", collectSlots(input, {}, ["input"], []), input);
  else {
    for (const [index, item] of listOfObjects(input, "input", "BAD_INPUT").entries())
      addItem(conversation, item, ["input", index]);
  }
  return conversation.addRest(REST);
}

function addItem(conversation: Conversation, item: JsonObject, path: Path): void {
  const type = asString(item.type) ?? "message";
  const call = readCall(item);
  const slots = collectSlots(item, ITEM, path, []);
  if (call !== undefined) conversation.addMessage("assistant", slots, "", [call]);
  else if (type === "message" && (item.role || item.content))
    conversation.addMessage(roleOf(item.role), slots, textOf(item.content));
  else if (type === "message" || type === "item_reference") conversation.addReference(slots, String(item.id));
  else if (type === "reasoning") conversation.addMessage("assistant", slots, "");
  else if (type.endsWith("_output")) conversation.addResult(item.call_id ?? item.id, slots, item.output);
  // What a hosted tool found, or a listing of tools.
  else conversation.addAside(item, ITEM, path);
  declareFrom(conversation, item);
}

/** Tools can arrive in the middle of a conversation, and in a reply. */
export function declareFrom(conversation: Conversation, { type, tools }: JsonObject): void {
  if (type === "additional_tools" || type === "tool_search_output") declare(conversation, tools, true);
}

function declare(conversation: Conversation, tools: unknown, isLoaded: boolean, group?: string): void {
  for (const tool of objectsIn(tools)) {
    if (tool.type === "namespace") declare(conversation, tool.tools, isLoaded, asString(tool.name));
    else if (tool.type === "mcp") conversation.openGroups.add(tool.server_label ?? null);
    else conversation.declare(toolName(tool), tool.parameters, { group, isLoaded });
  }
}
