import { AIMessageChunk, type MessageContent, mergeUsageMetadata, type UsageMetadata } from "@langchain/core/messages";
import { stringifyJson } from "../../core/json.ts";
import { isObject, type JsonObject } from "../../core/object.ts";
import { textOf, type WireCall } from "../../protocols/conversation.ts";
import { HeldText } from "../../protocols/held-text.ts";
import { noticesAfter } from "../../protocols/judge-call.ts";
import { asObject, objectsIn } from "../../protocols/values.ts";
import type { Turn } from "../turn.ts";
import { copyOf } from "./messages.ts";
import { CALL_BLOCKS, type Holds, judgeCalls, withoutCopies } from "./reply.ts";

/** Providers repeat the same metadata, such as their name, in every chunk. */
function bringsOnlyText(chunk: AIMessageChunk, before: JsonObject): boolean {
  const isEmpty = (value: unknown) => isObject(value) && Object.keys(value).length === 0;
  const metadata = asObject(chunk.response_metadata);
  for (const key in metadata) if (metadata[key] !== before[key] && !isEmpty(metadata[key])) return false;
  return chunk.usage_metadata === undefined && isEmpty(chunk.additional_kwargs);
}

/** Guards the chunks of one streamed reply. Its calls leave at the end, once they have been judged. */
export class ChunkGuard {
  private readonly turn: Turn;
  private readonly calls = new Map<unknown, { id?: string; tool: string; arguments: string }>();
  /** The text being written, and how to put a piece of it into a chunk. */
  private open: { index: unknown; held: HeldText; wrap: (text: string) => MessageContent } | undefined;
  /** The blocks in which a provider repeats its calls. */
  private readonly callBlocks = new Set<unknown>();
  private metadata: JsonObject = {};
  private hasSaid = false;
  private usage: UsageMetadata | undefined;
  private id: string | undefined;

  constructor(turn: Turn) {
    this.turn = turn;
  }

  /** `undefined` if all of the chunk is held. */
  push(chunk: AIMessageChunk): AIMessageChunk | Promise<AIMessageChunk> | undefined {
    const { content, tool_call_chunks: pieces = [], usage_metadata } = chunk;
    const before = this.metadata;
    this.metadata = asObject(chunk.response_metadata);
    this.id ??= chunk.id;
    this.turn.meter.noteWritten(textOf(content));
    if (usage_metadata !== undefined) {
      this.usage = mergeUsageMetadata(this.usage, usage_metadata);
      this.turn.meter.begin().count(this.usage.input_tokens, 0, this.usage.output_tokens);
    }
    // A model that cannot stream gives one whole message.
    const whole =
      pieces.length > 0 ? [] : (chunk.tool_calls ?? []).map((each) => ({ ...each, args: stringifyJson(each.args) }));
    for (const piece of [...pieces, ...whole]) this.notePiece(piece);
    const emit = (guarded: MessageContent) => {
      const calls = { tool_calls: [], tool_call_chunks: [], invalid_tool_calls: [] };
      return copyOf(chunk, { ...withoutCopies(chunk), ...calls, content: guarded });
    };
    if (typeof content !== "string") return this.pushBlocks(objectsIn(content)).then(emit);
    if (content === "") return emit("");
    this.open ??= this.begin(undefined, (text) => text);
    const text = this.open.held.push(content);
    if (this.open.held.blocked) return this.flush().then(emit);
    if (pieces.length + whole.length > 0 || !bringsOnlyText(chunk, before)) return emit(text);
    return text === content ? chunk : text === "" ? undefined : copyOf(chunk, { content: text });
  }

  async end(holds: Holds | undefined): Promise<AIMessageChunk> {
    this.turn.meter.noteTotal(this.usage?.total_tokens);
    const rest = await this.flush();
    const { kept, notices } = await judgeCalls(this.turn, [...this.calls.values()] as WireCall[], holds);
    const text = notices.length > 0 ? noticesAfter(this.hasSaid ? " " : "", notices) : "";
    return new AIMessageChunk({
      id: this.id,
      content: typeof rest === "string" ? rest + text : [...rest, ...(text ? [{ type: "text", text }] : [])],
      tool_call_chunks: kept.map(({ id, tool, arguments: args }, index) => ({ id, name: tool, args, index })),
    });
  }

  private notePiece({ index, id, name, args = "" }: { index?: number; id?: string; name?: string; args?: string }) {
    const last = [...this.calls.keys()].at(-1);
    // Some providers give every call the same index, and others none.
    const known = this.calls.get(index ?? (id ? undefined : last));
    if (known !== undefined && id && known.id && known.id !== id) {
      this.calls.set(Symbol(), known);
      this.calls.delete(index);
    }
    const key = index ?? (id || last);
    const call = this.calls.get(key) ?? { tool: "", arguments: "" };
    this.turn.reply.hold(args.length);
    this.turn.meter.noteWritten(args);
    // Anthropic streams the input of the tools that it runs itself in the same way, with no name.
    if (name || this.calls.has(key))
      this.calls.set(key, { id: call.id || id, tool: call.tool || name!, arguments: call.arguments + args });
  }

  private begin(index: unknown, wrap: (text: string) => MessageContent) {
    this.hasSaid = true;
    return { index, wrap, held: new HeldText(this.turn.reply, this.turn.reply.answerFormat) };
  }

  private async pushBlocks(blocks: readonly JsonObject[]): Promise<MessageContent> {
    const guarded: JsonObject[] = [];
    for (const block of blocks) {
      const { type, index, text } = block;
      if (CALL_BLOCKS.test(String(type))) this.callBlocks.add(index);
      if (CALL_BLOCKS.test(String(type)) || (type === "input_json_delta" && this.callBlocks.has(index))) continue;
      const isText = typeof text === "string" && /^text(?:_delta)?$/.test(String(type));
      if (this.open !== undefined && (!isText || this.open.index !== index)) {
        const rest = await this.flush();
        if (rest !== "") guarded.push(...(typeof rest === "string" ? [{ type: "text", text: rest }] : rest));
      }
      if (isText) this.open ??= this.begin(index, (rest) => [{ type: "text", text: rest, index }]);
      guarded.push(isText ? { ...block, text: this.open!.held.push(text) } : block);
      if (this.open?.held.blocked) await this.flush();
    }
    return guarded as MessageContent;
  }

  /** Throws if the text is blocked. */
  private async flush(): Promise<MessageContent> {
    const { open } = this;
    this.open = undefined;
    const rest = (await open?.held.end()) ?? "";
    return rest === "" ? "" : open!.wrap(rest);
  }
}
