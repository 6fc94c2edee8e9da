import { randomBytes } from "node:crypto";
import { isObject, type JsonObject } from "../../core/object.ts";

const ID_PREFIX = "msg_sallyport_";

/** A message that the guard writes in place of what the model did. */
export function noticeItem(text: string, as: "output_text" | "refusal"): JsonObject {
  const part = as === "refusal" ? { type: as, refusal: text } : { type: as, text, annotations: [] };
  const id = ID_PREFIX + randomBytes(12).toString("hex");
  return { type: "message", id, role: "assistant", status: "completed", content: [part] };
}

function isNotice(item: unknown): item is JsonObject {
  return isObject(item) && typeof item.id === "string" && item.id.startsWith(ID_PREFIX);
}

/** When a notice comes back as history, the provider would look its id up and not find it. */
export function withoutNoticeIds(request: JsonObject): JsonObject {
  if (!Array.isArray(request.input) || !request.input.some(isNotice)) return request;
  const input = request.input.flatMap((item) => {
    if (!isNotice(item)) return [item];
    const { id: _, status: __, ...message } = item;
    return message.content === undefined ? [] : [message];
  });
  return { ...request, input };
}
