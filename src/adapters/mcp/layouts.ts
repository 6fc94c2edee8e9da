import { isObject } from "../../core/object.ts";
import { choosing, schema } from "../../protocols/layouts.ts";
import { base64Of } from "../../protocols/media.ts";
import { collectSlots, type Fields, json, type Layout, opaque, opaqueFields } from "../../protocols/slots.ts";

/** What the client must get back exactly, and does not show to the model. */
const PLUMBING = opaqueFields(`_meta type mimeType icons nextCursor progressToken requestId requestState resultType
  taskId protocolVersion supportedVersions capabilities elicitationId`);

const resource = choosing(({ mimeType }) => ({ ...PLUMBING, blob: base64Of(mimeType) }));

const content: Layout = choosing(({ mimeType }) => ({
  ...PLUMBING,
  ...opaqueFields("id toolUseId"),
  data: base64Of(mimeType),
  resource,
  content,
}));

export const TOOL: Fields = { ...PLUMBING, name: opaque, inputSchema: schema, outputSchema: schema };

const NAMED: Fields = { ...PLUMBING, name: opaque, arguments: { name: opaque } };

/** An elicitation is for the user alone, and its link must work. */
export const serverRequest: Layout = choosing(({ method }) => ({
  ...opaqueFields("jsonrpc id method"),
  params: method === "elicitation/create" ? opaque : RESULT,
}));

const inputRequests: Layout = (value, path, slots) => {
  for (const [key, request] of Object.entries(isObject(value) ? value : {}))
    collectSlots(request, serverRequest, [...path, key], slots);
};

/** Any result, and the parameters of anything that a server sends. A field that is not named is scanned whole. */
export const RESULT: Fields = {
  ...PLUMBING,
  content,
  structuredContent: json,
  contents: resource,
  messages: { content },
  resources: PLUMBING,
  resourceTemplates: PLUMBING,
  prompts: NAMED,
  tools: TOOL,
  task: PLUMBING,
  tasks: PLUMBING,
  result: choosing(() => RESULT),
  inputRequests,
};

/** What the client's model wrote for a server that asked it to. */
export const SAMPLED: Fields = { ...opaqueFields("_meta role model stopReason"), content };
