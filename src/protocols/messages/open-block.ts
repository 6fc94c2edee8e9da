import { stringifyJson } from "../../core/json.ts";
import type { JsonObject } from "../../core/object.ts";
import { upstreamFailure } from "../failure.ts";
import { HeldFields, HeldReasoning, holdsOnlyText } from "../held-text.ts";
import type { ReplyGuard } from "../reply-guard.ts";
import { asString } from "../values.ts";
import { BLOCK, isCall } from "./blocks.ts";
import type { MessageGuard } from "./reply.ts";

/** What may leave of a block: its start, once, and deltas. */
export interface Release {
  readonly start?: JsonObject;
  readonly deltas: readonly (JsonObject | undefined)[];
}

/** One content block of a streamed message. */
export interface OpenBlock {
  /** Once true, `end` throws the reason. */
  readonly blocked: boolean;
  begin(): Promise<Release>;
  push(delta: JsonObject): Promise<Release>;
  end(): Promise<Release>;
}

const NOTHING: Release = { deltas: [] };

export function openBlock(reply: ReplyGuard, message: MessageGuard, block: JsonObject): OpenBlock {
  if (isCall(block)) return callBlock(reply, message, block);
  return block.type === "thinking" ? thinkingBlock(reply, block) : textBlock(reply, block);
}

function pieceOf(delta: JsonObject, field: string): string {
  const piece = asString(delta[field]);
  if (piece === undefined) throw upstreamFailure("sent a delta that does not fit its block");
  return piece;
}

/** A call leaves whole, since half an argument cannot be judged. */
function callBlock(reply: ReplyGuard, message: MessageGuard, block: JsonObject): OpenBlock {
  let written = "";
  const withInput = (start: JsonObject, partial_json: string): Release => ({
    start,
    deltas: [{ type: "input_json_delta", partial_json }],
  });
  return {
    blocked: false,
    begin: async () => NOTHING,
    async push(delta) {
      const piece = pieceOf(delta, "partial_json");
      reply.hold(piece.length);
      written += piece;
      return NOTHING;
    },
    async end() {
      if (block.type !== "tool_use") {
        // The provider has run this one itself.
        const guarded = await reply.guard({ ...block, input: written || stringifyJson(block.input ?? {}) }, BLOCK);
        return withInput({ ...guarded, input: {} }, guarded.input);
      }
      const { guarded, input } = await message.call(block, written);
      if (input !== undefined) return withInput(guarded, input);
      return { start: { ...guarded, text: "" }, deltas: [{ type: "text_delta", text: guarded.text }] };
    },
  };
}

function thinkingBlock(reply: ReplyGuard, block: JsonObject): OpenBlock {
  const text = new HeldReasoning(reply);
  let signature: JsonObject | undefined;
  const asDelta = (thinking: string) => (thinking === "" ? undefined : { type: "thinking_delta", thinking });
  return {
    get blocked() {
      return text.blocked;
    },
    begin: async () => ({
      start: await reply.guard({ ...block, thinking: "" }, BLOCK),
      deltas: [asDelta(text.push(asString(block.thinking) ?? ""))],
    }),
    async push(delta) {
      if (delta.type !== "signature_delta") return { deltas: [asDelta(text.push(pieceOf(delta, "thinking")))] };
      signature = { type: delta.type, signature: pieceOf(delta, "signature") };
      return NOTHING;
    },
    end: async () => ({
      deltas: [asDelta(await text.end(Boolean(signature?.signature || block.signature))), signature],
    }),
  };
}

/** Text, and any other block. A kind of delta that we have not met is taken to stream its strings. */
function textBlock(reply: ReplyGuard, block: JsonObject): OpenBlock {
  const texts = new Map<unknown, HeldFields>();
  const pushText = (type: unknown, fields: Record<string, string>) => {
    const held = texts.get(type) ?? new HeldFields(reply, type === "text_delta" ? reply.answerFormat : "text");
    texts.set(type, held);
    const released = held.push(fields);
    return released && { type, ...released };
  };
  return {
    get blocked() {
      return [...texts.values()].some(({ blocked }) => blocked);
    },
    async begin() {
      if (block.type !== "text") return { start: await reply.guard(block, BLOCK), deltas: [] };
      const start = await reply.guard({ ...block, text: "" }, BLOCK);
      return { start, deltas: [pushText("text_delta", { text: asString(block.text) ?? "" })] };
    },
    async push(delta) {
      const { type, ...fields } = delta;
      if (type === "input_json_delta") throw upstreamFailure("sent arguments for a block that is no tool call");
      if (type === "text_delta") return { deltas: [pushText(type, { text: pieceOf(delta, "text") })] };
      if (type !== "compaction_delta" && holdsOnlyText(fields)) return { deltas: [pushText(type, fields)] };
      const isCitation = type === "citations_delta";
      return { deltas: [await reply.guard(delta, isCitation ? { citation: BLOCK } : BLOCK)] };
    },
    async end() {
      const deltas: JsonObject[] = [];
      for (const [type, held] of texts) {
        const rest = await held.end();
        if (rest !== undefined) deltas.push({ type, ...rest });
      }
      return { deltas };
    },
  };
}
