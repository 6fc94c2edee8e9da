import { isObject, type JsonObject } from "../../core/object.ts";
import { shiftAnnotations } from "../annotations.ts";
import { textOf } from "../conversation.ts";
import { answer, reasoning } from "../layouts.ts";
import type { ReplyGuard } from "../reply-guard.ts";
import { type Fields, opaqueFields } from "../slots.ts";
import { listOfObjects } from "../values.ts";
import { JudgedCalls, SIGNATURES } from "./calls.ts";

export const ENVELOPE = opaqueFields(
  "id object created model system_fingerprint service_tier obfuscation usage choices",
);

export const MESSAGE: Fields = {
  ...opaqueFields("role images tool_calls function_call"),
  content: answer,
  audio: opaqueFields("id data"),
  reasoning_details: reasoning,
  thinking_blocks: reasoning,
  ...SIGNATURES,
};

const CHOICE: Fields = { ...opaqueFields("finish_reason logprobs"), message: MESSAGE };

export async function guardReply(reply: ReplyGuard, body: JsonObject): Promise<JsonObject> {
  const envelope = await reply.guard(body, ENVELOPE);
  if (body.choices === undefined || body.choices === null) return envelope;
  const choices: JsonObject[] = [];
  for (const choice of listOfObjects(body.choices, "choices", "UPSTREAM_FAILED")) {
    try {
      choices.push(await guardChoice(reply, choice));
    } catch (error) {
      const message = { role: "assistant", content: null, refusal: reply.reasonOf(error) };
      choices.push({ index: choice.index, message, logprobs: null, finish_reason: "content_filter" });
    }
  }
  return { ...envelope, choices };
}

async function guardChoice(reply: ReplyGuard, written: JsonObject): Promise<JsonObject> {
  let masked = false;
  const guarded = await reply.guard(written, CHOICE, () => {
    masked = true;
  });
  const choice = { ...guarded };
  // Log probabilities spell the text out again, token by token.
  if (masked && choice.logprobs) choice.logprobs = null;
  if (!isObject(choice.message)) return choice;

  const message = { ...choice.message };
  choice.message = message;
  if (message.annotations) {
    const { content } = written.message as JsonObject;
    message.annotations = await shiftAnnotations(reply, message.annotations, content, message.content);
  }
  if (message.tool_calls || message.function_call) {
    const calls = await JudgedCalls.of(reply, message);
    putCalls(message, calls);
    choice.finish_reason = calls.finishReason(choice.finish_reason);
    if (calls.anyRefused && choice.logprobs) choice.logprobs = null;
  }
  return choice;
}

function putCalls(message: JsonObject, calls: JudgedCalls): void {
  if (message.tool_calls) message.tool_calls = calls.toolCalls;
  if (message.function_call) message.function_call = calls.functionCall;
  if (!calls.anyRefused) return;
  // Providers refuse an empty list when the message comes back as history.
  if (calls.toolCalls.length === 0) delete message.tool_calls;
  const before = message[calls.noticeField];
  const notice = calls.noticeAfter(textOf(before));
  message[calls.noticeField] = Array.isArray(before)
    ? [...before, { type: "text", text: notice }]
    : textOf(before) + notice;
}
