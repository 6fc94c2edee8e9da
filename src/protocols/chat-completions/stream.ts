import { SallyportError } from "../../core/errors.ts";
import type { Run, TextFormat } from "../../guard/run.ts";
import { isObject, type JsonObject } from "../json.ts";
import { ChoiceStream } from "./choice-stream.ts";
import { contentFormat, ENVELOPE, guardOutput, isBlock } from "./reply.ts";

/** If `chunks` throws or brings an error, nothing that is held is released. */
export async function* guardStream(
  run: Run,
  chunks: AsyncIterable<object>,
  request: object,
): AsyncGenerator<JsonObject> {
  const reply = new OpenChoices(run, contentFormat(request));
  const wanted = Number((request as JsonObject).n ?? 1);
  let last: JsonObject = {};
  for await (const received of chunks as AsyncIterable<JsonObject>) {
    const hasNewFields = Object.keys(received).some((key) => !(key in ENVELOPE) && key !== "created");
    const chunk = hasNewFields ? await guardOutput(run, received, ENVELOPE) : received;
    const choices = chunk.choices ?? [];
    if (chunk.error) {
      yield { error: chunk.error };
      return;
    }
    if (!Array.isArray(choices) || !choices.every(isObject)) {
      throw new SallyportError("UPSTREAM_FAILED", 'A chunk\'s "choices" is not a list of objects.');
    }
    const released: JsonObject[] = [];
    for (const choice of choices) await reply.push(choice, released);
    if (choices.length > 0) last = chunk;
    if (released.length === 0) yield choices.length === 0 ? chunk : { ...chunk, choices: [] };
    for (const [index, choice] of released.entries()) yield chunkFor(chunk, choice, index === released.length - 1);
    if (reply.blocked.size >= wanted) return;
  }
  for (const choice of await reply.endAll()) yield chunkFor(last, choice, false);
}

/** One chunk can become several, and its usage must be counted once. */
function chunkFor(template: JsonObject, choice: JsonObject, keepsUsage: boolean): JsonObject {
  return template.usage && !keepsUsage
    ? { ...template, choices: [choice], usage: null }
    : { ...template, choices: [choice] };
}

class OpenChoices {
  readonly blocked = new Set<unknown>();
  private readonly open = new Map<unknown, ChoiceStream>();
  private readonly run: Run;
  private readonly format: TextFormat;

  constructor(run: Run, format: TextFormat) {
    this.run = run;
    this.format = format;
  }

  /** Adds to `released` the choices that may leave now, in order. */
  async push(choice: JsonObject, released: JsonObject[]): Promise<void> {
    const index = choice.index ?? 0;
    if (this.blocked.has(index)) return;
    const stream = this.open.get(index) ?? new ChoiceStream(this.run, this.format);
    this.open.set(index, stream);
    const release = (deltas: JsonObject[]) =>
      released.push(...deltas.map((delta) => ({ index, delta, finish_reason: null })));
    try {
      const ended = stream.endedBy(choice);
      if (ended.length > 0) release(await stream.endTexts(ended));
      if (choice.finish_reason !== END_OF_STREAM) released.push(await stream.push(choice));
      if (choice.finish_reason || stream.blocked) {
        this.open.delete(index);
        release(await stream.end());
        const logprobs = stream.safeLogprobs;
        const reason = choice.finish_reason === END_OF_STREAM ? null : choice.finish_reason;
        if (reason || logprobs)
          released.push({ index, delta: {}, ...(logprobs && { logprobs }), finish_reason: reason });
      }
    } catch (error) {
      if (!isBlock(error)) throw error;
      this.open.delete(index);
      this.blocked.add(index);
      released.push({ index, delta: { role: "assistant", refusal: error.message }, finish_reason: "content_filter" });
    }
  }

  /** For a stream that ended properly, but without a finish reason for every choice. */
  async endAll(): Promise<JsonObject[]> {
    const released: JsonObject[] = [];
    for (const index of [...this.open.keys()]) await this.push({ index, finish_reason: END_OF_STREAM }, released);
    return released;
  }
}

const END_OF_STREAM = Symbol();
