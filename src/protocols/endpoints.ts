import { CHAT_COMPLETIONS } from "./chat-completions/index.ts";
import { EMBEDDINGS } from "./embeddings.ts";
import type { WireFormat } from "./format.ts";
import { MESSAGES } from "./messages/index.ts";
import { RESPONSES } from "./responses/index.ts";

/** A request in this format, whose reply is only a number. */
function counting({ name, provider, read, canHideHistory }: WireFormat): WireFormat {
  return {
    name: `${name}-token-count`,
    provider,
    read,
    canHideHistory,
    answerFormat: () => "text",
    guardReply: (reply, body) => reply.guard(body, {}),
    summarize: (_, summary) => summary.count(0, 0, 0),
  };
}

/** The paths below an API's base URL that take a POST and can be guarded. */
export const ENDPOINTS: ReadonlyMap<string, WireFormat> = new Map([
  ["/chat/completions", CHAT_COMPLETIONS],
  ["/responses", RESPONSES],
  ["/responses/compact", { ...RESPONSES, name: "responses-compaction", dialogue: undefined }],
  ["/responses/input_tokens", counting(RESPONSES)],
  ["/messages", MESSAGES],
  ["/messages/count_tokens", counting(MESSAGES)],
  ["/embeddings", EMBEDDINGS],
]);
