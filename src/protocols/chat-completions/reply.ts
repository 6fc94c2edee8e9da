import { SallyportError } from "../../core/errors.ts";
import { isObject, type JsonObject } from "../../core/object.ts";
import type { ScanResult } from "../../core/scanning.ts";
import type { Run, TextFormat } from "../../guard/run.ts";
import { collectSlots, guardSlots, type Layout, opaque, type Slot } from "../slots.ts";
import { FUNCTION_CALL, SIGNATURES, TOOL_CALL } from "./request.ts";

export const ENVELOPE: Layout = Object.fromEntries(
  ["id", "object", "model", "system_fingerprint", "service_tier", "obfuscation", "usage", "choices"].map((key) => [
    key,
    opaque,
  ]),
);

export const MESSAGE: Readonly<Record<string, Layout>> = {
  role: opaque,
  content: { type: opaque },
  tool_calls: TOOL_CALL,
  function_call: FUNCTION_CALL,
  audio: { id: opaque, data: opaque },
  images: opaque,
  reasoning_details: opaque,
  thinking_blocks: opaque,
  ...SIGNATURES,
};

/** A client that asked for JSON will parse the content. */
export function contentFormat(request: object): TextFormat {
  const format = (request as JsonObject).response_format;
  return isObject(format) && typeof format.type === "string" && format.type.startsWith("json") ? "json" : "text";
}

export function isBlock(error: unknown): error is SallyportError {
  return error instanceof SallyportError && error.code === "BLOCKED";
}

export function hasMasked({ report }: Pick<ScanResult, "report">): boolean {
  return report.some(({ redacted }) => redacted > 0);
}

export function assertChoices(choices: unknown, owner: string): asserts choices is JsonObject[] {
  if (!Array.isArray(choices) || !choices.every(isObject)) {
    throw new SallyportError("UPSTREAM_FAILED", `${owner}'s "choices" is not a list of objects.`);
  }
}

/** Guards the text in part of a reply. `onMask` is called if anything that the model wrote is masked. */
export function guardOutput<T>(
  run: Run,
  value: T,
  layout: Layout,
  content: TextFormat = "text",
  onMask?: () => void,
): Promise<T> {
  const slots: Slot[] = [];
  collectSlots(value, layout, [], slots);
  return guardSlots(value, slots, async ({ text, format, path }) => {
    const result = await run.output(text, { format: path.at(-1) === "content" ? content : format });
    if (hasMasked(result)) onMask?.();
    return result;
  });
}

export async function guardReply<Reply extends object>(run: Run, reply: Reply, request: object): Promise<Reply> {
  const { choices } = reply as JsonObject;
  const envelope = await guardOutput(run, reply, ENVELOPE);
  if (choices === undefined || choices === null) return envelope;
  assertChoices(choices, "The reply");
  const guarded: JsonObject[] = [];
  for (const choice of choices) guarded.push(await guardChoice(run, choice, contentFormat(request)));
  return { ...envelope, choices: guarded };
}

async function guardChoice(run: Run, choice: JsonObject, content: TextFormat): Promise<JsonObject> {
  let masked = false;
  try {
    const guarded = await guardOutput(
      run,
      choice,
      { finish_reason: opaque, logprobs: opaque, message: MESSAGE },
      content,
      () => {
        masked = true;
      },
    );
    // Log probabilities spell the text out again, token by token.
    return masked && choice.logprobs ? { ...guarded, logprobs: null } : guarded;
  } catch (error) {
    if (!isBlock(error)) throw error;
    const message = { role: "assistant", content: null, refusal: error.message };
    return { index: choice.index, message, logprobs: null, finish_reason: "content_filter" };
  }
}
