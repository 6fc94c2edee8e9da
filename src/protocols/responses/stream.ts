import { isObject, type JsonObject } from "../../core/object.ts";
import type { StreamGuard } from "../format.ts";
import { answer } from "../layouts.ts";
import { hasMasked, type ReplyGuard } from "../reply-guard.ts";
import { type Fields, json, opaque, opaqueFields } from "../slots.ts";
import { asObject, objectsIn } from "../values.ts";
import { callTypeOf } from "./calls.ts";
import { emptied, eventsFor } from "./item-events.ts";
import { ITEM, PART } from "./items.ts";
import { noticeItem } from "./notice.ts";
import { OpenTexts } from "./open-texts.ts";
import { ResponseGuard } from "./reply.ts";

const EVENT: Fields = {
  ...opaqueFields("type item_id name obfuscation logprobs partial_image_b64 delta response"),
  arguments: json,
  item: ITEM,
  part: PART,
};
const ANSWER_EVENT: Fields = { ...EVENT, text: answer };
/** The content of these leaves with the item or the part that holds it. */
const RESENT = /^response\.(?:function_call_arguments|custom_tool_call_input|output_text\.annotation)\./;

/** Even an empty item takes memory, in characters about this much. */
const ITEM_WEIGHT = 256;

/** The events of one streamed response. */
export class ResponseStream implements StreamGuard {
  stopped = false;
  private readonly reply: ReplyGuard;
  private readonly guard: ResponseGuard;
  private readonly texts: OpenTexts;
  /** Clients number items as they arrive, so one that is held gets its index only when it leaves. */
  private readonly indexes = new Map<unknown, number>();
  /** Calls in progress. Their pieces are dropped, since the event that ends a call repeats all of it. */
  private readonly heldCalls = new Set<unknown>();
  private readonly finishedItems: JsonObject[] = [];
  private response: JsonObject | undefined;
  private sequence = 0;
  private released: JsonObject[] = [];

  constructor(reply: ReplyGuard) {
    this.reply = reply;
    this.guard = new ResponseGuard(reply);
    this.texts = new OpenTexts(reply);
  }

  async push(event: JsonObject): Promise<JsonObject[]> {
    this.released = [];
    try {
      await this.handle(event, String(event.type));
    } catch (error) {
      // With no response begun, there is none to end as filtered.
      if (this.response === undefined) throw error;
      this.refuse(this.response, this.reply.reasonOf(error));
    }
    return this.released;
  }

  /** The last event has released everything. If it never came, what is held stays. */
  async end(): Promise<JsonObject[]> {
    return [];
  }

  private async handle(event: JsonObject, type: string): Promise<void> {
    if (isObject(event.response)) return this.handleResponse(event, type, event.response);
    if (isObject(event.item) && (type.startsWith("response.output_item.") || callTypeOf(event.item)))
      return this.handleItem(event, type, event.item);
    if (type === "error") return this.fail(await this.reply.guard(event, EVENT));
    if (this.heldCalls.has(event.output_index) || RESENT.test(type)) return;
    if (type.endsWith(".delta"))
      return this.forward(type === "response.audio.delta" ? event : await this.texts.push(event));
    if (type.endsWith(".done")) await this.endTexts(event);
    if (isObject(event.part)) return this.handlePart(event, type, event.part);
    if (type !== "response.output_text.done") return this.forward(event, { ...EVENT, delta: {} });
    const isMasked = hasMasked(await this.reply.scan(String(event.text), this.reply.answerFormat));
    return this.forward(isMasked && event.logprobs ? { ...event, logprobs: [] } : event, ANSWER_EVENT);
  }

  private async handleResponse(event: JsonObject, type: string, written: JsonObject): Promise<void> {
    const isComplete = type === "response.completed" || type === "response.incomplete";
    if (isComplete) await this.endTexts(event);
    // Any other copy may hold text or calls that are unfinished.
    const response = await (isComplete
      ? this.guard.response(written)
      : this.guard.withOutput(written, [...this.finishedItems]));
    for (const [index, item] of objectsIn(response.output).entries()) {
      if (isComplete && this.heldCalls.has(index)) this.resend(index, item);
    }
    this.response = response;
    await this.forward({ ...event, response });
    this.stopped = isComplete || type === "response.failed";
  }

  private async handleItem(event: JsonObject, type: string, written: JsonObject): Promise<void> {
    const index = event.output_index;
    this.reply.hold(ITEM_WEIGHT);
    const isHeld = callTypeOf(written) !== undefined || this.heldCalls.has(index);
    if (!type.endsWith(".done")) {
      if (isHeld) this.heldCalls.add(index);
      else await this.forward({ ...event, item: emptied(written) });
      return;
    }
    await this.endTexts(event);
    const item = await this.guard.item(written);
    this.finishedItems.push(item);
    if (isHeld) this.resend(index, item);
    else await this.forward({ ...event, item }, { ...EVENT, item: opaque });
  }

  private async handlePart(event: JsonObject, type: string, written: JsonObject): Promise<void> {
    if (!type.endsWith(".done")) return this.forward({ ...event, part: emptied(written) });
    const part = await this.guard.part(written);
    const { item_id, output_index, content_index } = event;
    for (const [annotation_index, annotation] of objectsIn(part.annotations).entries()) {
      const place = { item_id, output_index: this.indexOf(output_index), content_index, annotation_index };
      this.release({ type: "response.output_text.annotation.added", ...place, annotation });
    }
    return this.forward({ ...event, part }, { ...EVENT, part: opaque });
  }

  private async endTexts(ending: JsonObject): Promise<void> {
    for (const delta of await this.texts.endBefore(ending)) await this.forward(delta);
  }

  /** Releases one of the upstream's events, with the fields guarded that `layout` does not skip. */
  private async forward(event: JsonObject | undefined, layout: Fields = EVENT): Promise<void> {
    if (event === undefined) return;
    const guarded = await this.reply.guard(event, layout);
    const index = event.output_index;
    this.release(index === undefined ? guarded : { ...guarded, output_index: this.indexOf(index) });
  }

  private resend(index: unknown, item: JsonObject): void {
    this.heldCalls.delete(index);
    for (const event of eventsFor(item, this.indexOf(index))) this.release(event);
  }

  private indexOf(upstreamIndex: unknown): number {
    if (!this.indexes.has(upstreamIndex)) this.indexes.set(upstreamIndex, this.indexes.size);
    return this.indexes.get(upstreamIndex)!;
  }

  private release(event: JsonObject): void {
    this.released.push({ ...event, sequence_number: this.sequence++ });
  }

  private fail(event: JsonObject): void {
    this.stopped = true;
    // OpenAI's clients throw only if there is an "error" field.
    this.release({ ...event, error: event.error ?? { code: event.code, message: event.message, param: event.param } });
  }

  private refuse(begun: JsonObject, reason: string): void {
    const notice = noticeItem(reason, "refusal");
    this.stopped = true;
    this.resend(notice, notice);
    this.release({ type: "response.incomplete", response: this.guard.filtered(begun, [notice]) });
  }
}

export function errorEvent({ error }: JsonObject): JsonObject {
  const { code, message, param } = asObject(error);
  return { type: "error", code, message, param, error };
}
