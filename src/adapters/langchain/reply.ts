import { type AIMessage, AIMessageChunk, type MessageContent } from "@langchain/core/messages";
import { parseJson, stringifyJson } from "../../core/json.ts";
import type { JsonObject } from "../../core/object.ts";
import { textOf, type WireCall } from "../../protocols/conversation.ts";
import { HeldText } from "../../protocols/held-text.ts";
import { noticesAfter } from "../../protocols/judge-call.ts";
import { answer, choosing } from "../../protocols/layouts.ts";
import { type Layout, opaque, opaqueFields } from "../../protocols/slots.ts";
import { asObject, objectsIn } from "../../protocols/values.ts";
import type { Hold, Turn } from "../turn.ts";
import { copyOf } from "./messages.ts";

/** By the id of the call. `null` for one that may run. */
export type Holds = Record<string, Hold | null>;

const CALL_BLOCKS = /^(?:tool_use|tool_call|tool_call_chunk|invalid_tool_call|functionCall)$/;

const textBlocks = choosing(({ type }) => (type === "text" ? { ...opaqueFields("type id"), text: answer } : opaque));

/** Raw copies of the calls and the text, as the model wrote them. */
function withoutCopies({ additional_kwargs, response_metadata }: AIMessage | AIMessageChunk) {
  const { tool_calls: _calls, function_call: _call, parsed: _parsed, __raw_response, ...kwargs } = additional_kwargs;
  const { output: _output, output_text: _text, logprobs: _logprobs, ...metadata } = asObject(response_metadata);
  return { additional_kwargs: kwargs, response_metadata: metadata };
}

/** Without `holds` to note them in, calls that may not run are taken out. */
async function judgeCalls(turn: Turn, calls: readonly WireCall[], holds: Holds | undefined) {
  const kept: WireCall[] = [];
  const notices: string[] = [];
  for (const call of calls) {
    const ruling = await turn.judge(call, { ask: holds !== undefined, deny: holds !== undefined });
    if ("notice" in ruling) notices.push(ruling.notice);
    else {
      kept.push({ ...call, arguments: ruling.arguments });
      // Two calls with one id share the graver decision.
      if (holds !== undefined && holds[`${call.id}`]?.action !== "deny")
        holds[`${call.id}`] = ruling.hold ?? holds[`${call.id}`] ?? null;
    }
  }
  return { kept, notices };
}

export async function guardMessage(turn: Turn, message: AIMessage, holds: Holds | undefined): Promise<AIMessage> {
  const { content: given, tool_calls: calls = [], invalid_tool_calls: invalid = [] } = message;
  const isText = typeof given === "string";
  const layout: Layout = isText ? answer : textBlocks;
  const content = await turn.reply.guard(isText ? given : given.filter(({ type }) => !CALL_BLOCKS.test(type)), layout);
  const written = [
    ...calls.map(({ id, name, args }) => ({ id, tool: name, arguments: stringifyJson(args) })),
    ...invalid.map(({ id, name = "", args = "" }) => ({ id, tool: name, arguments: args })),
  ];
  const { kept, notices } = await judgeCalls(turn, written, holds);
  const tool_calls = kept.map(({ id, tool, arguments: text }) => ({
    ...calls.find((call) => call.id === id),
    id,
    name: tool,
    args: parseJson(text || "{}"),
  }));
  const text = notices.length > 0 ? noticesAfter(textOf(content), notices) : "";
  const whole = typeof content === "string" ? content + text : [...content, ...(text ? [{ type: "text", text }] : [])];
  return copyOf(message, { ...withoutCopies(message), content: whole, tool_calls, invalid_tool_calls: [] });
}

/** Guards the chunks of one streamed reply. Its calls leave at the end, once they have been judged. */
export class ChunkGuard {
  tokens = 0;
  private readonly turn: Turn;
  private readonly calls = new Map<unknown, { id?: string; tool: string; arguments: string }>();
  /** The text being written, and how to put a piece of it into a chunk. */
  private open: { index: unknown; held: HeldText; wrap: (text: string) => MessageContent } | undefined;
  /** The blocks in which a provider repeats its calls. */
  private readonly callBlocks = new Set<unknown>();
  private hasSaid = false;
  private id: string | undefined;

  constructor(turn: Turn) {
    this.turn = turn;
  }

  push(chunk: AIMessageChunk): AIMessageChunk | Promise<AIMessageChunk> {
    const { content, tool_call_chunks: pieces = [], usage_metadata } = chunk;
    this.id ??= chunk.id;
    this.tokens += usage_metadata?.total_tokens ?? 0;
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
    return this.open.held.blocked ? this.flush().then(emit) : emit(text);
  }

  async end(holds: Holds | undefined): Promise<AIMessageChunk> {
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
