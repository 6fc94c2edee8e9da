import type { JsonObject } from "../../core/object.ts";
import type { Run, TextFormat } from "../../guard/run.ts";
import { ChoiceStream } from "./choice-stream.ts";
import { isBlock } from "./reply.ts";

/** Stands in for the finish reason that a choice never got. */
const END_OF_STREAM = Symbol();

/** The choices of one streamed reply, each from its first delta to its finish reason. */
export class OpenChoices {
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
