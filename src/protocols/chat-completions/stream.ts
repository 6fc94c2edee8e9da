import type { JsonObject } from "../../core/object.ts";
import { upstreamFailure } from "../failure.ts";
import type { StreamGuard } from "../format.ts";
import type { ReplyGuard } from "../reply-guard.ts";
import { listOfObjects } from "../values.ts";
import { ChoiceStream } from "./choice-stream.ts";
import { ENVELOPE } from "./reply.ts";

/** Stands in for the finish reason that a choice never got. */
const END_OF_STREAM = Symbol();
/** The most that a request may ask for. */
const MAX_CHOICES = 128;

/** The chunks of one streamed reply. Each choice is open from its first delta to its finish reason. */
export class ChunkStream implements StreamGuard {
  stopped = false;
  private readonly reply: ReplyGuard;
  private readonly open = new Map<unknown, ChoiceStream>();
  private readonly blocked = new Set<unknown>();
  private readonly callsReleased = new Map<unknown, number>();
  private lastChunk: JsonObject = {};

  constructor(reply: ReplyGuard) {
    this.reply = reply;
  }

  async push(received: JsonObject): Promise<JsonObject[]> {
    const hasNewFields = Object.keys(received).some((key) => !(key in ENVELOPE));
    const chunk = hasNewFields ? await this.reply.guard(received, ENVELOPE) : received;
    if (chunk.error) {
      this.stopped = true;
      return [{ error: chunk.error }];
    }
    const choices = listOfObjects(chunk.choices ?? [], "choices", "UPSTREAM_FAILED");
    if (choices.length === 0) return [chunk];
    this.lastChunk = chunk;
    const only = choices.length === 1 ? this.open.get(choices[0]!.index ?? 0) : undefined;
    const plain = only?.pushPlain(choices[0]!);
    if (plain !== undefined && !only!.blocked) return [chunkFor(chunk, plain, true)];
    const released: JsonObject[] = plain ? [plain] : [];
    // A text that has just been blocked is ended by a choice with nothing in it.
    for (const choice of plain ? [{ index: plain.index }] : choices) await this.pushChoice(choice, released);
    this.stopped = this.blocked.size >= Number(this.reply.conversation.request.n ?? 1);
    if (released.length === 0) return [{ ...chunk, choices: [] }];
    return released.map((choice, index) => chunkFor(chunk, choice, index === released.length - 1));
  }

  async end(): Promise<JsonObject[]> {
    const released: JsonObject[] = [];
    for (const index of [...this.open.keys()]) await this.pushChoice({ index, finish_reason: END_OF_STREAM }, released);
    return released.map((choice) => chunkFor(this.lastChunk, choice, false));
  }

  /** Clients use it as a place in a list, so a refused call must leave no gap, and no two calls may share it. */
  private nextCallIndex(choice: unknown): number {
    const index = this.callsReleased.get(choice) ?? 0;
    this.callsReleased.set(choice, index + 1);
    return index;
  }

  /** Adds to `released` the choices that may leave now, in order. */
  private async pushChoice(choice: JsonObject, released: JsonObject[]): Promise<void> {
    const index = choice.index ?? 0;
    if (this.blocked.has(index)) return;
    const stream = this.open.get(index) ?? new ChoiceStream(this.reply);
    this.open.set(index, stream);
    if (this.open.size > MAX_CHOICES) throw upstreamFailure(`sent more than ${MAX_CHOICES} choices`);
    const release = (deltas: JsonObject[]) => {
      for (const delta of deltas) released.push({ index, delta, finish_reason: null });
    };
    try {
      const earlier = stream.endEarlier(choice);
      if (earlier) release(await earlier);
      const isOver = choice.finish_reason === END_OF_STREAM;
      if (!isOver) released.push(await stream.push(choice));
      if (!choice.finish_reason && !stream.blocked) return;
      this.open.delete(index);
      const { deltas, logprobs, reason } = await stream.end(isOver ? null : choice.finish_reason, () =>
        this.nextCallIndex(index),
      );
      release(deltas);
      if (reason || logprobs) released.push({ index, delta: {}, ...(logprobs && { logprobs }), finish_reason: reason });
    } catch (error) {
      const refusal = this.reply.reasonOf(error);
      this.open.delete(index);
      this.blocked.add(index);
      released.push({ index, delta: { role: "assistant", refusal }, finish_reason: "content_filter" });
    }
  }
}

/** One chunk can become several, and its usage must be counted once. */
function chunkFor(template: JsonObject, choice: JsonObject, keepsUsage: boolean): JsonObject {
  return template.usage && !keepsUsage
    ? { ...template, choices: [choice], usage: null }
    : { ...template, choices: [choice] };
}
