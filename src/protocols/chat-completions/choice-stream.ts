import { isObject, type JsonObject } from "../../core/object.ts";
import type { Run, TextFormat } from "../../guard/run.ts";
import type { TextStream } from "../../guard/text-stream.ts";
import { collectSlots, type Layout, opaque, type Slot, schema } from "../slots.ts";
import { guardOutput, hasMasked, MESSAGE } from "./reply.ts";
import { SIGNATURES } from "./request.ts";

/** Fields of a delta that hold a piece of a longer text, under the names that servers give them. */
const TEXT_FIELD = /content|text|refusal|reason|think|transcript/;
const REASONING_FIELD = /reason|think/;
/** Within a tool call, these arrive in pieces. */
const GROWING_FIELDS = new Set(["arguments", "input"]);
const CHOICE_FIELDS = new Set(["index", "delta", "logprobs", "finish_reason"]);

/** The strings of a streamed part that `pushText` leaves alone, such as a title beside the text. */
const besideText: Layout = (value, path, slots) => {
  const strings: Slot[] = [];
  collectSlots(value, schema, path, strings);
  for (const slot of strings) {
    const name = String(slot.path.findLast((key) => typeof key === "string"));
    const isSound = path.at(-1) === "audio" && (name === "id" || name === "data");
    if (!isSound && !TEXT_FIELD.test(name)) slots.push(slot);
  }
};

interface HeldText {
  readonly stream: TextStream;
  /** Makes a delta that carries a piece of this text. */
  readonly asDelta: (text: string) => JsonObject;
}

/** What is held for one choice of a streamed reply. */
export class ChoiceStream {
  private readonly run: Run;
  private readonly content: TextFormat;
  /** One for each field that streams text: content, refusal, reasoning, and any that we have not met. */
  private readonly texts = new Map<string, HeldText>();
  /** Tool calls leave whole, since half an argument cannot be judged. */
  private readonly toolCalls = new Map<unknown, JsonObject>();
  private functionCall: JsonObject | undefined;
  /** They repeat the text, so they wait until it is known that none of it was masked. */
  private readonly logprobs: Record<string, unknown[]> = {};
  private masked = false;

  constructor(run: Run, content: TextFormat) {
    this.run = run;
    this.content = content;
  }

  get blocked(): boolean {
    for (const { stream } of this.texts.values()) if (stream.blocked) return true;
    return false;
  }

  /** The texts that this choice shows to be over: reasoning once the answer starts, and a finished transcript. */
  endedBy({ delta }: JsonObject): string[] {
    if (!isObject(delta) || this.texts.size === 0) return [];
    const keys = [...this.texts.keys()];
    if (isObject(delta.audio) && delta.audio.expires_at) return keys;
    return typeof delta.content === "string" && delta.content !== ""
      ? keys.filter((key) => REASONING_FIELD.test(key) && !delta[key])
      : [];
  }

  /** The choice with only what may leave now, and no finish reason. */
  push(choice: JsonObject): JsonObject | Promise<JsonObject> {
    const delta: JsonObject = {};
    const streamed: Record<string, Layout> = {};
    let unread = Object.keys(choice).some((key) => !CHOICE_FIELDS.has(key) && choice[key] !== null);
    for (const [field, value] of Object.entries(isObject(choice.delta) ? choice.delta : {})) {
      if (field === "tool_calls" && Array.isArray(value))
        for (const call of value.filter(isObject)) this.holdToolCall(call);
      else if (field === "function_call" && isObject(value)) this.functionCall = join(this.functionCall ?? {}, value);
      else if (field === "audio" || (TEXT_FIELD.test(field) && MESSAGE[field] !== opaque && !(field in SIGNATURES))) {
        delta[field] = this.pushText(field, field, value, (piece) => ({ [field]: piece }));
        streamed[field] = besideText;
        unread ||= typeof value === "object" && value !== null;
      } else {
        delta[field] = value;
        unread ||= value !== null && field !== "role";
      }
    }
    const released: JsonObject = { ...choice, delta, finish_reason: null };
    if (isObject(choice.logprobs)) released.logprobs = this.holdLogprobs(choice.logprobs);
    return unread ? this.guard(released, { delta: { ...MESSAGE, ...streamed } }) : released;
  }

  /** The deltas for what is left of these texts. Throws a `BLOCKED` error if one is blocked. */
  async endTexts(keys: readonly string[]): Promise<JsonObject[]> {
    const deltas: JsonObject[] = [];
    for (const key of keys) {
      const { stream, asDelta } = this.texts.get(key)!;
      this.texts.delete(key);
      const text = await stream.end();
      this.masked ||= hasMasked(stream.result);
      if (text !== "") deltas.push(asDelta(text));
    }
    return deltas;
  }

  /** All the deltas that were still held, text first. */
  async end(): Promise<JsonObject[]> {
    const deltas = await this.endTexts([...this.texts.keys()]);
    for (const call of this.toolCalls.values()) deltas.push(await this.guard({ tool_calls: [call] }, MESSAGE));
    if (this.functionCall) deltas.push(await this.guard({ function_call: this.functionCall }, MESSAGE));
    return deltas;
  }

  /** Only after `end`. */
  get safeLogprobs(): JsonObject | undefined {
    return this.masked || Object.keys(this.logprobs).length === 0
      ? undefined
      : { content: null, refusal: null, ...this.logprobs };
  }

  private guard(value: JsonObject, layout: typeof MESSAGE): Promise<JsonObject> {
    return guardOutput(this.run, value, layout, "text", () => {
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
    const held = this.texts.get(key) ?? {
      stream: this.run.outputStream({ format: key === "content" ? this.content : "text" }),
      asDelta: wrap,
    };
    this.texts.set(key, held);
    return held.stream.push(value);
  }

  private holdToolCall(piece: JsonObject): void {
    // Some servers send each call whole, with no index.
    const index = piece.index ?? (piece.id ? this.toolCalls.size : Math.max(this.toolCalls.size - 1, 0));
    this.toolCalls.set(index, join(this.toolCalls.get(index) ?? { index }, piece));
  }

  private holdLogprobs(logprobs: JsonObject): null {
    for (const field of ["content", "refusal"]) {
      const tokens = logprobs[field];
      if (!Array.isArray(tokens)) continue;
      this.logprobs[field] ??= [];
      for (const token of tokens) this.logprobs[field].push(token);
    }
    return null;
  }
}

function join(held: JsonObject, piece: JsonObject): JsonObject {
  const joined = { ...held };
  for (const [key, value] of Object.entries(piece)) {
    const before = held[key];
    if (isObject(value) && isObject(before)) joined[key] = join(before, value);
    else if (GROWING_FIELDS.has(key) && typeof before === "string") joined[key] = before + (value ?? "");
    else joined[key] = value || (before ?? value);
  }
  return joined;
}
