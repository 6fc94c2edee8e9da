import { answer, byType, schema } from "../layouts.ts";
import { fileData, mediaUrl, unscanned } from "../media.ts";
import { collectSlots, type Fields, json, type Layout, opaque, opaqueFields } from "../slots.ts";

const IMAGE: Fields = { image_url: mediaUrl("images"), file_id: unscanned("images") };

export const PART = byType(opaqueFields("type detail prompt_cache_breakpoint created_by"), {
  output_text: { text: answer, logprobs: opaque, annotations: opaqueFields("type file_id container_id") },
  input_image: IMAGE,
  computer_screenshot: IMAGE,
  input_file: { file_data: fileData, file_url: mediaUrl("files"), file_id: unscanned("files") },
  input_audio: { input_audio: unscanned("audio") },
});

export const TOOL: Fields = {
  ...opaqueFields(`type name allowed_callers allowed_tools require_approval vector_store_ids container connector_id
    server_label tunnel_id`),
  // The provider logs in to an MCP server with these, and does not show them to the model.
  ...opaqueFields("server_url authorization headers"),
  parameters: schema,
  input_schema: schema,
  output_schema: schema,
  input_image_mask: IMAGE,
  tools: (value, path, slots) => collectSlots(value, TOOL, path, slots),
};

/** The fields of an item that are not text. */
export const ITEM_IDS = opaqueFields(`type id call_id role status phase name namespace server_label caller created_by
  execution container_id approval_request_id fingerprint encrypted_content`);

/** An item of `input` or `output`. One of an unknown type has all its other fields scanned. */
export const ITEM: Layout = byType(
  { ...ITEM_IDS, content: PART, summary: PART, output: PART, arguments: json, tools: TOOL },
  { image_generation_call: { result: unscanned("images") } },
);
