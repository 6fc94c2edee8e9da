import { SallyportError } from "../../core/errors.ts";
import type { Run } from "../../guard/run.ts";
import { isObject, type JsonObject } from "../json.ts";
import { ChoiceStream } from "./choice-stream.ts";
import { contentFormat, ENVELOPE, guardOutput, isBlock } from "./reply.ts";

/** If `chunks` throws or brings an error, nothing that is held is released. */
export async function* guardStream(
  run: Run,
  chunks: AsyncIterable<object>,
  request: object,
): AsyncGenerator<JsonObject> {
  const format = contentFormat(request);
  const wanted = Number((request as JsonObject).n ?? 1);
  const open = new Map<unknown, ChoiceStream>();
  const blocked = new Set<unknown>();
  let last: JsonObject = {};

  /** Chunks for all that a choice still holds, ending with its finish reason. */
  async function* finish(index: unknown, reason: unknown, failure?: unknown): AsyncGenerator<JsonObject> {
    const stream = open.get(index)!;
    const { usage: _, ...envelope } = last;
    const chunk = (choice: JsonObject) => ({ ...envelope, choices: [{ index, finish_reason: null, ...choice }] });
    open.delete(index);
    try {
      if (failure !== undefined) throw failure;
      for (const delta of await stream.end()) yield chunk({ delta });
      const logprobs = stream.safeLogprobs;
      if (reason !== null || logprobs) yield chunk({ delta: {}, ...(logprobs && { logprobs }), finish_reason: reason });
    } catch (error) {
      if (!isBlock(error)) throw error;
      blocked.add(index);
      yield chunk({ delta: { role: "assistant", refusal: error.message }, finish_reason: "content_filter" });
    }
  }

  for await (const received of chunks as AsyncIterable<JsonObject>) {
    const hasNewFields = Object.keys(received).some((key) => !(key in ENVELOPE) && key !== "created");
    const chunk = hasNewFields ? await guardOutput(run, received, ENVELOPE) : received;
    const { choices = [] } = chunk;
    if (chunk.error) {
      yield { error: chunk.error };
      return;
    }
    if (choices !== null && (!Array.isArray(choices) || !choices.every(isObject))) {
      throw new SallyportError("UPSTREAM_FAILED", 'A chunk\'s "choices" is not a list of objects.');
    }
    last = chunk;
    const released: JsonObject[] = [];
    const finishing: Parameters<typeof finish>[] = [];
    for (const choice of choices ?? []) {
      const index = choice.index ?? 0;
      if (blocked.has(index)) continue;
      const stream = open.get(index) ?? new ChoiceStream(run, format);
      open.set(index, stream);
      try {
        released.push(await stream.push(choice));
        if (choice.finish_reason || stream.blocked) finishing.push([index, choice.finish_reason]);
      } catch (error) {
        finishing.push([index, null, error]);
      }
    }
    yield choices === null || chunk.choices === undefined ? chunk : { ...chunk, choices: released };
    for (const ending of finishing) yield* finish(...ending);
    if (blocked.size >= wanted) return;
  }
  for (const index of [...open.keys()]) yield* finish(index, null);
}
