import { HeldReasoning, HeldText } from "../../protocols/held-text.ts";
import { opaqueFields } from "../../protocols/slots.ts";
import type { Turn } from "../turn.ts";
import { PART } from "./prompt.ts";
import { BLOCKED, type Gate, ReplyCalls, tokensOf, withoutLogprobs } from "./reply.ts";
import type { Generated, StreamPart, ToolCall } from "./types.ts";

const NO_USAGE: Generated["usage"] = {
  inputTokens: { total: undefined, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
  outputTokens: { total: undefined, text: undefined, reasoning: undefined },
};

/** Guards the parts of one streamed reply. */
class PartGuard {
  stopped = false;
  private readonly turn: Turn;
  private readonly calls: ReplyCalls;
  private readonly texts = new Map<string, HeldText>();
  private readonly thoughts = new Map<string, { held: HeldReasoning; isSigned: boolean }>();
  /** Providers close their texts after an error too, though they are cut short. */
  private hasFailed = false;
  private hasSaid = false;

  constructor(turn: Turn, gate: Gate | undefined) {
    this.turn = turn;
    this.calls = new ReplyCalls(turn, gate);
  }

  /** Nearly every part is text, which needs no promise. */
  push(part: StreamPart): StreamPart[] | Promise<StreamPart[]> {
    if ("delta" in part) this.turn.meter.noteWritten(part.delta);
    if (part.type !== "text-delta") return this.guardRest(part).catch((error) => this.block(error));
    const text = this.textOf(part.id);
    const delta = text.push(part.delta);
    if (text.blocked) return this.push({ type: "text-end", id: part.id });
    return delta === "" ? [] : [delta === part.delta ? part : { ...part, delta }];
  }

  private textOf(id: string): HeldText {
    const { reply } = this.turn;
    if (!this.texts.has(id)) this.texts.set(id, new HeldText(reply, reply.answerFormat));
    this.hasSaid = true;
    return this.texts.get(id)!;
  }

  private async guardRest(part: StreamPart): Promise<StreamPart[]> {
    switch (part.type) {
      case "text-end": {
        const delta = this.hasFailed ? "" : await this.textOf(part.id).end();
        const end = await this.turn.reply.guard(part, opaqueFields("type id providerMetadata"));
        this.texts.delete(part.id);
        return delta === "" ? [end] : [{ type: "text-delta", id: part.id, delta }, end];
      }
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end":
        return this.guardReasoning(part);
      case "tool-call":
        return this.guardCall(part);
      // A call leaves only once it has been judged, and raw chunks repeat everything.
      case "tool-input-start":
      case "tool-input-delta":
      case "tool-input-end":
      case "raw":
        return [];
      case "finish": {
        this.turn.meter.noteTotal(tokensOf(part));
        const ends = await Promise.all([...this.texts.keys()].map((id) => this.guardRest({ type: "text-end", id })));
        await this.turn.close();
        return [...ends.flat(), withoutLogprobs({ ...part, finishReason: this.calls.finishReason(part.finishReason) })];
      }
      case "error":
        this.hasFailed = true;
        return [part];
      case "text-start":
      case "stream-start":
      case "response-metadata":
      case "file":
      case "reasoning-file":
        return [part];
      default:
        return [await this.turn.reply.guard(part, PART)];
    }
  }

  private async guardReasoning(part: StreamPart & { type: `reasoning-${"start" | "delta" | "end"}` }) {
    const { id } = part;
    const thought = this.thoughts.get(id) ?? { held: new HeldReasoning(this.turn.reply), isSigned: false };
    this.thoughts.set(id, thought);
    thought.isSigned ||= part.providerMetadata !== undefined;
    if (part.type === "reasoning-start") return [part];
    if (part.type === "reasoning-delta") {
      const delta = thought.held.push(part.delta);
      if (!thought.held.blocked) return delta === "" && !part.providerMetadata ? [] : [{ ...part, delta }];
    }
    const delta = this.hasFailed && part.type === "reasoning-end" ? "" : await thought.held.end(thought.isSigned);
    this.thoughts.delete(id);
    return delta === "" ? [part] : [{ type: "reasoning-delta", id, delta } as const, part];
  }

  private async guardCall(given: ToolCall): Promise<StreamPart[]> {
    const id = given.toolCallId;
    const call = await this.calls.judge(given);
    if (typeof call === "string") {
      // The notice must not overtake the end of a text that is still open.
      const [open] = this.texts.keys();
      const delta = (this.hasSaid ? "\n\n" : "") + call;
      if (open !== undefined) return this.push({ type: "text-delta", id: open, delta });
      this.hasSaid = true;
      return [
        { type: "text-start", id },
        { type: "text-delta", id, delta },
        { type: "text-end", id },
      ];
    }
    const { toolName, providerExecuted, dynamic, input: delta } = call;
    const start = { type: "tool-input-start", id, toolName, providerExecuted, dynamic } as const;
    return [start, { type: "tool-input-delta", id, delta }, { type: "tool-input-end", id }, call];
  }

  private block(error: unknown): StreamPart[] {
    const providerMetadata = { sallyport: { reason: this.turn.reply.reasonOf(error) } };
    this.stopped = true;
    return [
      ...[...this.thoughts.keys()].map((id) => ({ type: "reasoning-end", id }) as const),
      ...[...this.texts.keys()].map((id) => ({ type: "text-end", id }) as const),
      { type: "finish", finishReason: BLOCKED, usage: NO_USAGE, providerMetadata },
    ];
  }
}

/** If the source breaks off, nothing that is held is released. A `TransformStream` would cost twice as much. */
export function guardStream(turn: Turn, gate: Gate | undefined, source: ReadableStream<StreamPart>) {
  const guard = new PartGuard(turn, gate);
  const reader = source.getReader();
  turn.meter.begin();
  const stop = async (reason?: unknown): Promise<void> => {
    await reader.cancel(reason).catch(() => {});
    await turn.close();
  };
  const pull = async (controller: ReadableStreamDefaultController<StreamPart>): Promise<void> => {
    try {
      while (!guard.stopped) {
        const { done, value } = await reader.read();
        if (done) break;
        const pushed = guard.push(value);
        const parts = Array.isArray(pushed) ? pushed : await pushed;
        for (const part of parts) controller.enqueue(part);
        if (parts.length > 0) return;
      }
    } catch (error) {
      await stop(error);
      throw error;
    }
    await stop();
    controller.close();
  };
  return new ReadableStream<StreamPart>({ pull, cancel: stop }, { highWaterMark: 0 });
}
