import type { JsonObject } from "../../core/object.ts";
import { upstreamFailure } from "../failure.ts";
import type { StreamGuard } from "../format.ts";
import type { ReplyGuard } from "../reply-guard.ts";
import { opaque } from "../slots.ts";
import { asObject, objectsIn } from "../values.ts";
import { type OpenBlock, openBlock, type Release } from "./open-block.ts";
import { ENVELOPE, MessageGuard, refusalOf } from "./reply.ts";

const EVENT = { type: opaque, usage: opaque, delta: ENVELOPE };
const MAX_OPEN_BLOCKS = 1024;

interface Placed {
  readonly block: OpenBlock;
  /** Clients number blocks as they arrive, so one that is held gets its index only when it leaves. */
  index?: number;
}

/** The events of one streamed message. */
export class MessageStream implements StreamGuard {
  stopped = false;
  private readonly reply: ReplyGuard;
  private readonly message: MessageGuard;
  private readonly open = new Map<unknown, Placed>();
  private nextIndex = 0;
  private released: JsonObject[] = [];

  constructor(reply: ReplyGuard) {
    this.reply = reply;
    this.message = new MessageGuard(reply);
  }

  async push(event: JsonObject): Promise<JsonObject[]> {
    this.released = [];
    try {
      await this.handle(event);
    } catch (error) {
      // With no message begun, there is none to end as refused.
      if (event.type === "message_start") throw error;
      this.refuse(this.reply.reasonOf(error));
    }
    return this.released;
  }

  /** The last event has released everything. If it never came, what is held stays. */
  async end(): Promise<JsonObject[]> {
    return [];
  }

  private async handle(event: JsonObject): Promise<void> {
    switch (event.type) {
      case "message_start": {
        const message = await this.message.message(asObject(event.message));
        this.nextIndex = objectsIn(message.content).length;
        return void this.released.push({ type: event.type, message });
      }
      case "content_block_start": {
        if (this.open.has(event.index)) throw upstreamFailure("started a block twice");
        if (this.open.size >= MAX_OPEN_BLOCKS)
          throw upstreamFailure(`streamed more than ${MAX_OPEN_BLOCKS} blocks at once`);
        const placed = { block: openBlock(this.reply, this.message, asObject(event.content_block)) };
        this.open.set(event.index, placed);
        return this.release(placed, await placed.block.begin());
      }
      case "content_block_delta": {
        const placed = this.placed(event.index);
        this.release(placed, await placed.block.push(asObject(event.delta)));
        return placed.block.blocked ? this.stop(event.index) : undefined;
      }
      case "content_block_stop":
        return this.stop(event.index);
      case "message_delta":
      case "message_stop":
        for (const index of [...this.open.keys()]) await this.stop(index);
    }
    const guarded = await this.reply.guard(event, EVENT);
    this.stopped = event.type === "error";
    const stops = event.type === "message_delta";
    this.released.push(stops ? { ...guarded, delta: this.message.stopping(asObject(guarded.delta)) } : guarded);
  }

  private placed(index: unknown): Placed {
    const placed = this.open.get(index);
    if (placed === undefined) throw upstreamFailure("sent part of a block that it had not started");
    return placed;
  }

  private release(placed: Placed, { start, deltas }: Release): void {
    if (start !== undefined) {
      placed.index = this.nextIndex++;
      this.released.push({ type: "content_block_start", index: placed.index, content_block: start });
    }
    for (const delta of deltas)
      if (delta) this.released.push({ type: "content_block_delta", index: placed.index, delta });
  }

  private async stop(index: unknown): Promise<void> {
    const placed = this.placed(index);
    this.release(placed, await placed.block.end());
    this.open.delete(index);
    this.released.push({ type: "content_block_stop", index: placed.index });
  }

  private refuse(reason: string): void {
    this.stopped = true;
    for (const { index } of this.open.values())
      if (index !== undefined) this.released.push({ type: "content_block_stop", index });
    this.released.push(
      { type: "message_delta", delta: refusalOf(reason), usage: { output_tokens: 0 } },
      { type: "message_stop" },
    );
  }
}
