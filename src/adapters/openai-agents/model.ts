import type { AgentOutputItem, Model, ModelRequest, ModelResponse, StreamEvent } from "@openai/agents";
import { parseJson, stringifyJson } from "../../core/json.ts";
import type { JsonObject } from "../../core/object.ts";
import type { Guard } from "../../guard/guard.ts";
import { HeldText } from "../../protocols/held-text.ts";
import { noticesAfter } from "../../protocols/judge-call.ts";
import { answer } from "../../protocols/layouts.ts";
import { type Fields, opaque } from "../../protocols/slots.ts";
import { type AdapterOptions, Turn } from "../turn.ts";
import { callOf, historyHiddenBy, IDS, ITEM, readRequest } from "./request.ts";
import type { ToolGate } from "./tool-gate.ts";

const MESSAGE: Fields = { ...IDS, content: { ...IDS, text: answer, image: opaque, audio: opaque } };

/** A model around another. Without a gate, a call that may not run is taken out of the reply. */
export class GuardedModel implements Model {
  readonly #guard: Guard;
  readonly #options: AdapterOptions;
  readonly #inner: () => Model | Promise<Model>;
  readonly #gate: ToolGate | undefined;
  #resolved: Model | undefined;

  constructor(guard: Guard, options: AdapterOptions, inner: () => Model | Promise<Model>, gate?: ToolGate) {
    this.#guard = guard;
    this.#options = options;
    this.#inner = inner;
    this.#gate = gate;
  }

  getRetryAdvice: Model["getRetryAdvice"] = (request) => this.#resolved?.getRetryAdvice?.(request);

  getResponse(request: ModelRequest): Promise<ModelResponse> {
    const turn = this.#open(request);
    return turn.attempt(async () => {
      const guarded = await this.#admit(turn, request);
      const response = await this.#resolved!.getResponse(guarded);
      turn.meter.noteTotal(response.usage.totalTokens);
      if (!response.usage.totalTokens) turn.meter.noteWritten(stringifyJson(response.output));
      const { output } = await this.#guardOutput(turn, response.output);
      await turn.close();
      // It holds the reply as the provider sent it.
      return { ...response, output, providerData: undefined };
    });
  }

  async *getStreamedResponse(request: ModelRequest): AsyncIterable<StreamEvent> {
    const turn = this.#open(request);
    let open: { itemId: string | undefined; held: HeldText } | undefined;
    const textEvent = (delta: string) => ({ type: "output_text_delta", itemId: open?.itemId, delta }) as const;
    try {
      const guarded = await this.#admit(turn, request);
      // Events of the type "model" are the provider's own, unguarded, and are left out.
      for await (const event of this.#resolved!.getStreamedResponse(guarded)) {
        turn.meter.noteWritten(event.type === "output_text_delta" ? event.delta : "");
        if (event.type === "response_started") yield { type: event.type };
        else if (event.type === "output_text_delta") {
          if (open !== undefined && open.itemId !== event.itemId) yield textEvent(await open.held.end());
          if (open === undefined || open.itemId !== event.itemId)
            open = { itemId: event.itemId, held: new HeldText(turn.reply, turn.reply.answerFormat) };
          const delta = open.held.push(event.delta);
          if (open.held.blocked) await open.held.end();
          if (delta !== "") yield textEvent(delta);
        } else if (event.type === "response_done") {
          turn.meter.noteTotal(event.response.usage.totalTokens);
          const rest = (await open?.held.end()) ?? "";
          const { output, notices } = await this.#guardOutput(turn, event.response.output);
          const last = rest + (notices.length > 0 ? noticesAfter(open?.held.released ?? "", notices) : "");
          if (last !== "") yield textEvent(last);
          await turn.close();
          yield { type: event.type, response: { ...event.response, output, providerData: undefined } } as StreamEvent;
        }
      }
    } finally {
      await turn.close();
    }
  }

  #open(request: ModelRequest): Turn {
    return new Turn(this.#guard, this.#options, readRequest(request), request.outputType === "text" ? "text" : "json");
  }

  async #admit(turn: Turn, request: ModelRequest): Promise<ModelRequest> {
    turn.assertHistory(historyHiddenBy(request));
    const { providerData, ...guarded } = await turn.admit();
    turn.plan({ id: "the agent's model", tier: this.#options.tier });
    this.#resolved ??= await this.#inner();
    const modelSettings = { ...request.modelSettings, providerData: providerData as JsonObject | undefined };
    return { ...request, ...guarded, modelSettings };
  }

  async #guardOutput(turn: Turn, items: readonly AgentOutputItem[]) {
    const output: AgentOutputItem[] = [];
    const notices: string[] = [];
    for (const item of items) this.#gate?.forget(callOf(item)?.id);
    for (const item of items) {
      const call = callOf(item);
      if (call === undefined) {
        output.push(await turn.reply.guard(item, "role" in item ? MESSAGE : ITEM));
        continue;
      }
      const ruling = await turn.judge(call, this.#gate?.canHold(item.type, call.tool) ?? {});
      if ("notice" in ruling) notices.push(ruling.notice);
      else {
        this.#gate?.note(call.id, ruling.hold);
        const given = item.type === "function_call" ? ruling.arguments : parseJson(ruling.arguments);
        output.push({ ...item, [call.field]: given });
      }
    }
    if (notices.length > 0) {
      const content = [{ type: "output_text" as const, text: noticesAfter("", notices) }];
      output.push({ type: "message", role: "assistant", status: "completed", content });
    }
    return { output, notices };
  }
}
