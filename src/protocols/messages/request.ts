import { SallyportError } from "../../core/errors.ts";
import type { Role } from "../../core/finding.ts";
import { isObject, type JsonObject } from "../../core/object.ts";
import { Conversation, roleOf, textOf } from "../conversation.ts";
import { schema } from "../layouts.ts";
import { collectSlots, type Fields, opaque, opaqueFields, type Path } from "../slots.ts";
import { asObject, listOfObjects, objectsIn } from "../values.ts";
import { BLOCK, isCall, readCall, TOOL } from "./blocks.ts";

const OUTPUT_FORMAT: Fields = { type: opaque, schema };
const DEFINITIONS: Fields = {
  tools: TOOL,
  output_config: { effort: opaque, format: OUTPUT_FORMAT },
  output_format: OUTPUT_FORMAT,
};

const MESSAGE = opaqueFields("role content");

const REST: Fields = {
  ...opaqueFields(`model tool_choice thinking service_tier speed inference_geo cache_control container diagnostics
    fallback_credit_token user_profile_id workspace_id`),
  // The provider logs in to these servers with the token, and does not show it to the model.
  mcp_servers: opaqueFields("type name url authorization_token"),
};

export function readRequest(request: JsonObject): Conversation {
  const conversation = new Conversation(request);
  const messages = listOfObjects(conversation.take("messages"), "messages", "BAD_INPUT");
  if (request.thread)
    throw new SallyportError("BAD_INPUT", '"thread" hides history from the guard. Send the messages themselves.');
  conversation.addDefinitions(DEFINITIONS);
  for (const tool of objectsIn(request.tools)) declare(conversation, tool);
  addContent(conversation, "system", conversation.take("system"), ["system"]);
  for (const [index, message] of messages.entries()) {
    addContent(conversation, roleOf(message.role), message.content, ["messages", index, "content"]);
    if (Object.keys(message).length > 2) conversation.addAside(message, MESSAGE, ["messages", index]);
  }
  return conversation.addRest(REST);
}

function declare(conversation: Conversation, { type, name, input_schema }: JsonObject): void {
  const toolset = /^(\w+?)_toolset_\d+$/.exec(String(type))?.[1];
  if (toolset === undefined) conversation.declare(name, input_schema);
  else conversation.openGroups.add(toolset);
}

/** A user's message may hold tool results, so each block is a step of its own. */
function addContent(conversation: Conversation, role: Role, content: unknown, path: Path): void {
  if (content === undefined) return;
  const blocks: unknown[] = Array.isArray(content) ? content : [content];
  for (const [index, block] of blocks.entries()) {
    const slots = collectSlots(block, BLOCK, blocks === content ? [...path, index] : path, []);
    if (!isObject(block)) conversation.addMessage(role, slots, textOf(block));
    else if (String(block.type).endsWith("tool_result"))
      conversation.addResult(block.tool_use_id, slots, block.content);
    else if (isCall(block)) conversation.addMessage("assistant", slots, "", [readCall(block)]);
    else conversation.addMessage(role, slots, textOf([block]));
    if (isObject(block) && block.type === "tool_addition")
      declare(conversation, asObject(asObject(block.tool).definition));
  }
}
