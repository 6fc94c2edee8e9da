import { SallyportError } from "../core/errors.ts";
import { Conversation } from "./conversation.ts";
import type { WireFormat } from "./format.ts";
import { OPENAI } from "./providers.ts";
import { collectSlots, opaqueFields } from "./slots.ts";
import { asObject } from "./values.ts";

const SETTINGS = opaqueFields("model encoding_format");
const REPLY = opaqueFields("id object model data usage");

export const EMBEDDINGS: WireFormat = {
  name: "embeddings",
  provider: OPENAI,
  read(request) {
    const conversation = new Conversation(request);
    const input = conversation.take("input");
    if (![input].flat().every((text) => typeof text === "string")) {
      const help = "Token ids cannot be scanned. In LangChain, set check_embedding_ctx_length=False.";
      throw new SallyportError("BAD_INPUT", `"input" must be text or a list of texts. ${help}`);
    }
    conversation.addMessage("user", collectSlots(input, {}, ["input"], []), "");
    return conversation.addRest(SETTINGS);
  },
  answerFormat: () => "text",
  guardReply: (reply, body) => reply.guard(body, REPLY),
  summarize: ({ usage }, summary) => summary.count(asObject(usage).prompt_tokens, 0, 0),
};
