import { parseJson, stringifyJson } from "../../core/json.ts";
import { isObject, type JsonObject } from "../../core/object.ts";
import { freeTextArguments, type WireCall } from "../conversation.ts";
import { judgeCall, noticesAfter } from "../judge-call.ts";
import type { ReplyGuard } from "../reply-guard.ts";
import { type Fields, opaque, opaqueFields } from "../slots.ts";
import { asObject, asString, listOfObjects, objectsIn } from "../values.ts";

export const SIGNATURES: Fields = {
  extra_content: { google: { thought_signature: opaque } },
  provider_specific_fields: opaqueFields("thought_signature thought_signatures"),
};

/** What is left to scan in a call that has been inspected. */
const INSPECTED: Fields = {
  ...opaqueFields("id type"),
  function: opaqueFields("name arguments"),
  custom: opaqueFields("name input"),
  ...SIGNATURES,
};

/** The calls of a message, with the legacy `function_call` among them. */
export function callsOf({ tool_calls, function_call }: JsonObject): WireCall[] {
  return [...objectsIn(tool_calls), ...(isObject(function_call) ? [{ function: function_call }] : [])].map(readCall);
}

function isCustom({ custom, function: called }: JsonObject): boolean {
  return isObject(custom) && !isObject(called);
}

function readCall(call: JsonObject): WireCall {
  const { name, input, arguments: given } = asObject(isCustom(call) ? call.custom : call.function);
  // Some servers give the arguments as an object.
  const text = isCustom(call) ? freeTextArguments(input) : (asString(given) ?? stringifyJson(given ?? {}));
  return { id: asString(call.id), tool: asString(name) ?? "", arguments: text };
}

/** A call keeps only the half that was inspected, should it have both `function` and `custom`. */
function withArguments(call: JsonObject, text: string): JsonObject {
  if (isCustom(call)) return { ...call, custom: { ...asObject(call.custom), input: asObject(parseJson(text)).input } };
  const { custom: _, ...rest } = call;
  const called = asObject(call.function);
  return { ...rest, function: { ...called, arguments: isObject(called.arguments) ? parseJson(text) : text } };
}

/** The calls of one message, after inspection. */
export class JudgedCalls {
  readonly toolCalls: JsonObject[] = [];
  functionCall: unknown;
  private readonly notices: string[] = [];
  private readonly reply: ReplyGuard;

  private constructor(reply: ReplyGuard) {
    this.reply = reply;
  }

  static async of(reply: ReplyGuard, { tool_calls, function_call }: JsonObject): Promise<JudgedCalls> {
    const judged = new JudgedCalls(reply);
    for (const call of listOfObjects(tool_calls ?? [], "tool_calls", "UPSTREAM_FAILED")) {
      const allowed = await judged.judge(call);
      if (allowed !== undefined) judged.toolCalls.push(allowed);
    }
    if (function_call) judged.functionCall = (await judged.judge({ function: function_call }))?.function;
    return judged;
  }

  get anyRefused(): boolean {
    return this.notices.length > 0;
  }

  /** A client that asked for JSON would fail to parse a notice in the content. */
  get noticeField(): "content" | "refusal" {
    return this.reply.answerFormat === "json" ? "refusal" : "content";
  }

  noticeAfter(text: string): string {
    return noticesAfter(text, this.notices);
  }

  finishReason(given: unknown): unknown {
    const noneLeft = this.anyRefused && this.toolCalls.length === 0 && this.functionCall === undefined;
    return noneLeft && (given === "tool_calls" || given === "function_call") ? "stop" : given;
  }

  private async judge(call: JsonObject): Promise<JsonObject | undefined> {
    const verdict = await judgeCall(this.reply, readCall(call));
    if ("arguments" in verdict) return this.reply.guard(withArguments(call, verdict.arguments), INSPECTED);
    this.notices.push(verdict.notice);
    return undefined;
  }
}
