import { stringifyJson } from "../../core/json.ts";
import type { JsonObject } from "../../core/object.ts";
import type { WireCall } from "../conversation.ts";
import { answer, attached, byType, choosing, reasoning, schema } from "../layouts.ts";
import { base64Of, mediaUrl, unscanned } from "../media.ts";
import { collectSlots, type Fields, json, type Layout, opaque, opaqueFields } from "../slots.ts";
import { asString } from "../values.ts";

const nested: Layout = (value, path, slots) => collectSlots(value, BLOCK, path, slots);

const COMMON: Fields = {
  ...opaqueFields(`type id tool_use_id cache_control caller toolset_name server_name tool_name status error_code file_id
    encrypted_content encrypted_index encrypted_stdout`),
  content: nested,
  citations: nested,
};

function source(kind: "images" | "files"): Layout {
  const fields = { ...COMMON, media_type: opaque, url: mediaUrl(kind), file_id: unscanned(kind) };
  return choosing(({ type, media_type }) => (type === "base64" ? { ...fields, data: base64Of(media_type) } : fields));
}

export const TOOL: Fields = {
  ...opaqueFields("type name cache_control allowed_callers mcp_server_name model"),
  input_schema: schema,
};

const CALL: Fields = { name: opaque, input: json };

const BY_TYPE = byType(COMMON, {
  text: { text: answer },
  image: { source: source("images") },
  document: { source: source("files") },
  container_upload: { file_id: unscanned("files") },
  tool_use: CALL,
  server_tool_use: CALL,
  mcp_tool_use: CALL,
  tool_addition: { tool: { ...TOOL, definition: TOOL } },
});

const ATTACHED = attached(BY_TYPE);
const SPECIAL = new Map<unknown, Layout>([
  ["thinking", reasoning],
  ["redacted_thinking", reasoning],
  ["compaction", reasoning],
  ["compaction_delta", reasoning],
  ["document", ATTACHED],
  ["search_result", ATTACHED],
]);

/** A content block, in a request or a reply, or a list of them. */
export const BLOCK: Layout = choosing(({ type }) => SPECIAL.get(type) ?? BY_TYPE);

/** Whether the block is a call, whoever runs it. The client runs only `tool_use`. */
export function isCall({ type }: JsonObject): boolean {
  return String(type).endsWith("tool_use");
}

export function readCall({ id, name, input, toolset_name }: JsonObject): WireCall {
  const group = asString(toolset_name);
  return { id: asString(id), tool: asString(name) ?? "", group, arguments: stringifyJson(input ?? {}) };
}
