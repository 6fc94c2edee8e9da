import { textOf } from "../../protocols/conversation.ts";
import { answer } from "../../protocols/layouts.ts";
import { type Fields, opaque, opaqueFields } from "../../protocols/slots.ts";
import type { Hold, Turn } from "../turn.ts";
import { PART } from "./prompt.ts";
import type { Content, Generated, ToolCall } from "./types.ts";

/** Tells the tools' side of the adapter of a call that must not simply run. */
export interface Gate {
  covers(tool: string): boolean;
  hold(toolCallId: string): void;
}

export const BLOCKED = { unified: "content-filter", raw: undefined } as const;

const TEXT: Fields = { ...opaqueFields("type id providerMetadata"), text: answer };

/** Log probabilities spell out the text as the model wrote it. */
export function withoutLogprobs<Part extends Pick<Generated, "providerMetadata">>(part: Part): Part {
  if (part.providerMetadata === undefined) return part;
  const entries = Object.entries(part.providerMetadata).map(([name, { logprobs: _, ...rest }]) => [name, rest]);
  return { ...part, providerMetadata: Object.fromEntries(entries) };
}

export const tokensOf = ({ usage }: Pick<Generated, "usage">): number =>
  (usage.inputTokens.total ?? 0) + (usage.outputTokens.total ?? 0);

/** What is known of one reply's calls, whole or streamed. */
export class ReplyCalls {
  private readonly turn: Turn;
  private readonly gate: Gate | undefined;
  private kept = 0;

  constructor(turn: Turn, gate: Gate | undefined) {
    this.turn = turn;
    this.gate = gate;
  }

  /** The call as the application gets it, or the notice in its place. */
  async judge(call: ToolCall): Promise<ToolCall | string> {
    const { toolCallId: id, toolName: tool, input } = call;
    // The provider has run it already.
    if (call.providerExecuted) return this.turn.reply.guard(call, PART);
    const isCovered = this.gate?.covers(tool) === true;
    const ruling = await this.turn.judge({ id, tool, arguments: input }, { ask: isCovered, deny: isCovered });
    if ("notice" in ruling) return ruling.notice;
    this.kept++;
    if (ruling.hold === undefined) return { ...call, input: ruling.arguments };
    this.gate!.hold(id);
    const providerMetadata = { ...call.providerMetadata, sallyport: { ...ruling.hold } satisfies Hold };
    return { ...call, input: ruling.arguments, providerMetadata };
  }

  finishReason(given: Generated["finishReason"]): Generated["finishReason"] {
    return given.unified === "tool-calls" && this.kept === 0 ? { ...given, unified: "stop" } : given;
  }
}

export async function guardGenerated(turn: Turn, gate: Gate | undefined, given: Generated): Promise<Generated> {
  const { reply, meter } = turn;
  meter.noteWritten(textOf(given.content));
  meter.noteTotal(tokensOf(given));
  const calls = new ReplyCalls(turn, gate);
  const result = withoutLogprobs({ ...given, response: given.response && { ...given.response, body: undefined } });
  try {
    const content: Content[] = [];
    for (const part of given.content) {
      const layout = part.type === "text" ? TEXT : part.type.endsWith("file") ? opaque : PART;
      const guarded = part.type === "tool-call" ? await calls.judge(part) : await reply.guard(part, layout);
      if (typeof guarded !== "string") content.push(guarded);
      else content.push({ type: "text", text: (content.some(({ type }) => type === "text") ? "\n\n" : "") + guarded });
    }
    const structuredOutputText = await reply.guard(given.structuredOutputText, answer);
    return { ...result, content, structuredOutputText, finishReason: calls.finishReason(given.finishReason) };
  } catch (error) {
    const warnings = [...given.warnings, { type: "other", message: reply.reasonOf(error) } as const];
    return { ...result, content: [], structuredOutputText: undefined, finishReason: BLOCKED, warnings };
  } finally {
    await turn.close();
  }
}
