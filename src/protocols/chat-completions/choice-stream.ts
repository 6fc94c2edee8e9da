import { isObject, type JsonObject } from "../../core/object.ts";
import { shiftAnnotations } from "../annotations.ts";
import { HeldText } from "../held-text.ts";
import { strings } from "../layouts.ts";
import type { ReplyGuard } from "../reply-guard.ts";
import { collectSlots, type Layout } from "../slots.ts";
import { asObject } from "../values.ts";
import { JudgedCalls } from "./calls.ts";
import { HeldParts } from "./held-parts.ts";
import { MESSAGE } from "./reply.ts";

/** Fields of a delta that hold a piece of a longer text, under the names that servers give them. */
const TEXT_FIELD = /(?<!extra_)content|text|refusal|reason|think|transcript/;
const REASONING_FIELD = /reason|think/;
const CHOICE_FIELDS = new Set(["index", "delta", "logprobs", "finish_reason"]);

/** The strings of a streamed part that `pushText` leaves alone, such as a title beside the text. */
const besideText: Layout = (value, path, slots) => {
  for (const slot of collectSlots(value, strings, path, [])) {
    const name = String(slot.path.findLast((key) => typeof key === "string"));
    const isSound = path.at(-1) === "audio" && (name === "id" || name === "data");
    if (!isSound && !TEXT_FIELD.test(name)) slots.push(slot);
  }
};

interface OpenText {
  readonly text: HeldText;
  /** Makes a delta that carries a piece of this text. */
  readonly asDelta: (text: string) => JsonObject;
}

/** What is held for one choice of a streamed reply. */
export class ChoiceStream {
  private readonly reply: ReplyGuard;
  /** One for each field that streams text: content, refusal, reasoning, and any that we have not met. */
  private readonly texts = new Map<string, OpenText>();
  private readonly parts: HeldParts;
  private masked = false;
  private hasReasoning = false;

  constructor(reply: ReplyGuard) {
    this.reply = reply;
    this.parts = new HeldParts(reply);
  }

  get blocked(): boolean {
    for (const { text } of this.texts.values()) if (text.blocked) return true;
    return false;
  }

  /** The deltas for what this choice shows to be over: reasoning once the answer starts, and a finished transcript. */
  endEarlier({ delta }: JsonObject): Promise<JsonObject[]> | undefined {
    if (!isObject(delta)) return undefined;
    if (isObject(delta.audio) && delta.audio.expires_at) return this.endTexts([...this.texts.keys()]);
    const answerStarts = typeof delta.content === "string" && delta.content !== "";
    if (!answerStarts) return undefined;
    const ended = [...this.texts.keys()].filter((key) => REASONING_FIELD.test(key) && !delta[key]);
    const blocks = delta.reasoning_details || delta.thinking_blocks ? undefined : this.parts.takeReasoning();
    return ended.length > 0 || blocks ? this.endTexts(ended, blocks) : undefined;
  }

  /** As `push`, for the usual choice: more of the answer, and nothing else. `undefined` for any other. */
  pushPlain(choice: JsonObject): JsonObject | undefined {
    const { delta } = choice;
    const open = this.texts.size === 1 ? this.texts.get("content") : undefined;
    if (open === undefined || !isObject(delta) || typeof delta.content !== "string" || this.hasReasoning)
      return undefined;
    for (const key in delta) if (key !== "content") return undefined;
    for (const key in choice) if (key !== "delta" && key !== "index" && choice[key] !== null) return undefined;
    return { ...choice, delta: { content: open.text.push(delta.content) } };
  }

  /** The choice with only what may leave now, and no finish reason. */
  push(choice: JsonObject): JsonObject | Promise<JsonObject> {
    const delta: JsonObject = {};
    const streamed: Record<string, Layout> = {};
    let unread = Object.keys(choice).some((key) => !CHOICE_FIELDS.has(key) && choice[key] !== null);
    for (const [field, value] of Object.entries(asObject(choice.delta))) {
      this.hasReasoning ||= field === "reasoning_details" || field === "thinking_blocks";
      if (this.parts.hold(field, value)) continue;
      if (field === "audio" || TEXT_FIELD.test(field)) {
        delta[field] = this.pushText(field, field, value, (piece) => ({ [field]: piece }));
        streamed[field] = besideText;
        unread ||= typeof value === "object" && value !== null;
      } else {
        delta[field] = value;
        unread ||= value !== null && field !== "role";
      }
    }
    const released: JsonObject = { ...choice, delta, finish_reason: null };
    // A few servers repeat the whole message beside the last delta, with calls that were not inspected.
    if (released.message) delete released.message;
    if (isObject(choice.logprobs)) {
      this.parts.holdLogprobs(choice.logprobs);
      released.logprobs = null;
    }
    return unread ? this.guard(released, { delta: { ...MESSAGE, ...streamed } }) : released;
  }

  /** All that was still held, text first. Throws a `BLOCKED` error if any of it is blocked. */
  async end(
    givenReason: unknown,
    nextCallIndex: () => number,
  ): Promise<{ deltas: JsonObject[]; logprobs?: JsonObject; reason: unknown }> {
    const { parts, reply } = this;
    const texts = new Map(this.texts);
    const deltas = await this.endTexts([...texts.keys()], parts.takeReasoning());
    if (parts.annotations.length > 0) {
      const content = texts.get("content")?.text;
      const { annotations } = await this.guard({ annotations: parts.annotations }, MESSAGE);
      deltas.push({ annotations: await shiftAnnotations(reply, annotations, content?.written, content?.released) });
    }

    const calls = await JudgedCalls.of(reply, { tool_calls: parts.toolCalls, function_call: parts.functionCall });
    if (calls.anyRefused)
      deltas.push({ [calls.noticeField]: calls.noticeAfter(texts.get(calls.noticeField)?.text.released ?? "") });
    for (const call of calls.toolCalls) deltas.push({ tool_calls: [{ ...call, index: nextCallIndex() }] });
    if (calls.functionCall) deltas.push({ function_call: calls.functionCall });

    const hasLogprobs = !this.masked && !calls.anyRefused && Object.keys(parts.logprobs).length > 0;
    const logprobs = hasLogprobs ? { content: null, refusal: null, ...parts.logprobs } : undefined;
    return { deltas, logprobs, reason: calls.finishReason(givenReason) };
  }

  private async endTexts(keys: readonly string[], reasoningBlocks?: JsonObject): Promise<JsonObject[]> {
    const deltas: JsonObject[] = [];
    for (const key of keys) {
      const { text, asDelta } = this.texts.get(key)!;
      this.texts.delete(key);
      const rest = await text.end();
      this.masked ||= text.masked;
      if (rest !== "") deltas.push(asDelta(rest));
    }
    if (reasoningBlocks) deltas.push(await this.guard(reasoningBlocks, MESSAGE));
    return deltas;
  }

  private guard(value: JsonObject, layout: Layout): Promise<JsonObject> {
    return this.reply.guard(value, layout, () => {
      this.masked = true;
    });
  }

  /** Text can sit in a string, or in parts and objects nested to any depth. `key` is the path to it. */
  private pushText(key: string, field: string, value: unknown, wrap: (value: unknown) => JsonObject): unknown {
    if (Array.isArray(value)) return value.map((item) => this.pushText(key, field, item, (piece) => wrap([piece])));
    if (isObject(value)) {
      const wrapIn = (name: string) => (piece: unknown) => wrap({ type: value.type, [name]: piece });
      return Object.fromEntries(
        Object.entries(value).map(([name, child]) => [
          name,
          this.pushText(`${key}.${name}`, name, child, wrapIn(name)),
        ]),
      );
    }
    if (typeof value !== "string" || !TEXT_FIELD.test(field)) return value;
    const open = this.texts.get(key) ?? {
      text: new HeldText(this.reply, key === "content" ? this.reply.answerFormat : "text"),
      asDelta: wrap,
    };
    this.texts.set(key, open);
    return open.text.push(value);
  }
}
