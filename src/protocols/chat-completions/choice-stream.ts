import type { Run, TextFormat } from "../../guard/run.ts";
import type { TextStream } from "../../guard/text-stream.ts";
import { isObject, type JsonObject } from "../json.ts";
import { opaque } from "../slots.ts";
import { guardOutput, MESSAGE } from "./reply.ts";

const TRANSCRIPT = "audio.transcript";
/** Within a tool call, these arrive in pieces. */
const GROWING_FIELDS = new Set(["arguments", "input"]);
const CHOICE_FIELDS = new Set(["index", "delta", "logprobs", "finish_reason"]);

/** What is held for one choice of a streamed reply. */
export class ChoiceStream {
  private readonly run: Run;
  private readonly content: TextFormat;
  /** One for each field that streams text: content, refusal, reasoning, and any that we have not met. */
  private readonly texts = new Map<string, TextStream>();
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
    for (const stream of this.texts.values()) if (stream.blocked) return true;
    return false;
  }

  /** The choice with only what may leave now, and no finish reason. */
  push(choice: JsonObject): JsonObject | Promise<JsonObject> {
    const delta: JsonObject = {};
    let unread = Object.keys(choice).some((key) => !CHOICE_FIELDS.has(key) && choice[key] !== null);
    for (const [field, value] of Object.entries(isObject(choice.delta) ? choice.delta : {})) {
      if (value === null || field === "role") delta[field] = value;
      else if (typeof value === "string") delta[field] = this.stream(field).push(value);
      else if (field === "tool_calls" && Array.isArray(value))
        for (const call of value.filter(isObject)) this.holdToolCall(call);
      else if (field === "function_call" && isObject(value)) this.functionCall = join(this.functionCall ?? {}, value);
      else if (field === "audio" && isObject(value) && typeof value.transcript === "string") {
        delta.audio = { ...value, transcript: this.stream(TRANSCRIPT).push(value.transcript) };
      } else {
        delta[field] = value;
        unread = true;
      }
    }
    const released: JsonObject = { ...choice, delta, finish_reason: null };
    if (isObject(choice.logprobs)) released.logprobs = this.holdLogprobs(choice.logprobs);
    if (!unread) return released;
    const streamed = Object.fromEntries(
      [...this.texts.keys(), "audio"]
        .filter((field) => field === "audio" || typeof delta[field] === "string")
        .map((field) => [field, opaque]),
    );
    return this.guard(released, { delta: { ...MESSAGE, ...streamed } });
  }

  /** The deltas that were still held, text first. Throws a `BLOCKED` error if any is blocked. */
  async end(): Promise<JsonObject[]> {
    const deltas: JsonObject[] = [];
    for (const [field, stream] of this.texts) {
      const text = await stream.end();
      this.masked ||= stream.result.report.some(({ redacted }) => redacted > 0);
      if (text !== "") deltas.push(field === TRANSCRIPT ? { audio: { transcript: text } } : { [field]: text });
    }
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

  private stream(field: string): TextStream {
    const stream =
      this.texts.get(field) ?? this.run.outputStream({ format: field === "content" ? this.content : "text" });
    this.texts.set(field, stream);
    return stream;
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
