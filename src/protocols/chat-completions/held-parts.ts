import { stringifyJson } from "../../core/json.ts";
import { isObject, type JsonObject } from "../../core/object.ts";
import type { ReplyGuard } from "../reply-guard.ts";
import { objectsIn } from "../values.ts";

/** Within a tool call or a block of reasoning, these arrive in pieces. */
const GROWING_FIELDS = new Set(["arguments", "input", "text", "summary", "thinking"]);
const REASONING_FIELDS = new Set(["reasoning_details", "thinking_blocks"]);

/** The parts of a streamed choice that leave whole, since half of one cannot be judged. */
export class HeldParts {
  functionCall: JsonObject | undefined;
  /** Their offsets are right only once the text before them is known. */
  readonly annotations: JsonObject[] = [];
  /** They repeat the text, so they wait until it is known that none of it was masked. */
  readonly logprobs: Record<string, unknown[]> = {};
  private readonly calls = new Map<unknown, JsonObject>();
  /** Whether a block may be changed depends on a signature, which comes last. */
  private reasoning: Record<string, JsonObject[]> | undefined;
  private readonly reply: ReplyGuard;

  constructor(reply: ReplyGuard) {
    this.reply = reply;
  }

  get toolCalls(): JsonObject[] {
    return [...this.calls.values()];
  }

  /** Whether the field of a delta is one of these parts, and is now held. */
  hold(field: string, value: unknown): boolean {
    if (value === null || value === undefined) return false;
    if (field === "tool_calls") for (const piece of objectsIn(value)) this.holdToolCall(piece);
    else if (field === "function_call") this.functionCall = join(this.functionCall ?? {}, objectsIn([value])[0] ?? {});
    else if (field === "annotations") for (const annotation of objectsIn(value)) this.annotations.push(annotation);
    else if (REASONING_FIELDS.has(field)) for (const piece of objectsIn(value)) this.holdReasoning(field, piece);
    else return false;
    this.reply.hold(stringifyJson(value).length);
    return true;
  }

  holdLogprobs(logprobs: JsonObject): void {
    this.reply.hold(stringifyJson(logprobs).length);
    for (const field of ["content", "refusal"]) {
      const tokens = logprobs[field];
      if (!Array.isArray(tokens)) continue;
      this.logprobs[field] ??= [];
      for (const token of tokens) this.logprobs[field].push(token);
    }
  }

  /** A delta with the blocks of reasoning so far. */
  takeReasoning(): JsonObject | undefined {
    const { reasoning } = this;
    this.reasoning = undefined;
    return reasoning;
  }

  private holdToolCall(piece: JsonObject): void {
    // Some servers send each call whole, with no index.
    const index = piece.index ?? (piece.id ? this.calls.size : Math.max(this.calls.size - 1, 0));
    this.calls.set(index, join(this.calls.get(index) ?? { index }, piece));
  }

  private holdReasoning(field: string, piece: JsonObject): void {
    this.reasoning ??= {};
    this.reasoning[field] ??= [];
    const blocks = this.reasoning[field];
    const last = blocks.at(-1);
    const goesOn = last && last.type === piece.type && last.index === piece.index && !last.signature && !last.data;
    blocks.push(goesOn ? join(blocks.pop()!, piece) : piece);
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
