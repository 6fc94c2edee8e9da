import type { CallbackManagerForLLMRun } from "@langchain/core/callbacks/manager";
import { BaseChatModel, type BindToolsInput } from "@langchain/core/language_models/chat_models";
import type { AIMessageChunk, BaseMessage } from "@langchain/core/messages";
import { ChatGenerationChunk, type ChatResult } from "@langchain/core/outputs";
import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import { toJsonSchema } from "@langchain/core/utils/json_schema";
import { isInteropZodSchema } from "@langchain/core/utils/types";
import type { JsonObject } from "../../core/object.ts";
import type { Guard } from "../../guard/guard.ts";
import { textOf } from "../../protocols/conversation.ts";
import { asObject, objectsIn } from "../../protocols/values.ts";
import { onlyTextOptions } from "../text-options.ts";
import { type AdapterOptions, Turn } from "../turn.ts";
import { readMessages, writeMessages } from "./messages.ts";
import { guardMessage, type Holds } from "./reply.ts";
import { ChunkGuard } from "./stream.ts";

export interface Guarding {
  readonly guard: Guard;
  readonly options: AdapterOptions;
  readonly model: BaseChatModel;
  /** Where to note the calls that must not simply run. Without it, they are taken out of the reply. */
  readonly holds?: Holds;
  readonly tools?: readonly BindToolsInput[];
  readonly settings?: JsonObject;
}

type CallOptions = BaseChatModel["ParsedCallOptions"];

/**
 * A chat model around another. Streams reach an agent's caller through the model's callbacks, and not
 * through middleware, so only a model can guard them. The inner model gets no callbacks.
 */
export class GuardedChatModel extends BaseChatModel {
  // LangChain serialises a model's ordinary fields into traces.
  readonly #guarding: Guarding;

  constructor(guarding: Guarding) {
    super({ disableStreaming: guarding.model.disableStreaming });
    this.#guarding = guarding;
  }

  _llmType(): string {
    return "sallyport";
  }

  override get profile() {
    return this.#guarding.model.profile;
  }

  override getLsParams(options: CallOptions) {
    return this.#guarding.model.getLsParams?.(options) ?? super.getLsParams(options);
  }

  override bindTools(tools: BindToolsInput[], settings?: Partial<CallOptions>): GuardedChatModel {
    return new GuardedChatModel({ ...this.#guarding, tools, settings: { ...this.#guarding.settings, ...settings } });
  }

  async _generate(given: BaseMessage[], options: CallOptions): Promise<ChatResult> {
    const turn = this.#open(given, options);
    return turn.attempt(async () => {
      const { model, messages, config } = await this.#admit(turn, given, options);
      const reply = await model.invoke(messages, config);
      turn.meter.noteWritten(textOf(reply.content));
      turn.meter.noteTotal(reply.usage_metadata?.total_tokens);
      const message = await guardMessage(turn, reply, this.#guarding.holds);
      await turn.close();
      return { generations: [{ text: textOf(message.content), message }] };
    });
  }

  override async *_streamResponseChunks(
    given: BaseMessage[],
    options: CallOptions,
    manager?: CallbackManagerForLLMRun,
  ) {
    const turn = this.#open(given, options);
    const guard = new ChunkGuard(turn);
    const generation = (message: AIMessageChunk) => new ChatGenerationChunk({ message, text: textOf(message.content) });
    const announce = (chunk: ChatGenerationChunk) =>
      manager?.handleLLMNewToken(chunk.text, undefined, undefined, undefined, undefined, { chunk });
    try {
      const { model, messages, config } = await this.#admit(turn, given, options);
      // Unless a model has its own, `stream` is this iterator behind a web stream, which costs more than the guard.
      const isPlain = model.stream === BaseChatModel.prototype.stream;
      for await (const each of isPlain
        ? model._streamIterator(messages, config)
        : await model.stream(messages, config)) {
        const pushed = guard.push(each);
        if (pushed === undefined) continue;
        const chunk = generation(pushed instanceof Promise ? await pushed : pushed);
        yield chunk;
        if (manager !== undefined) await announce(chunk);
      }
      const last = generation(await guard.end(this.#guarding.holds));
      yield last;
      await announce(last);
    } finally {
      await turn.close();
    }
  }

  #open(messages: BaseMessage[], callOptions: CallOptions): Turn {
    const { guard, options, settings } = this.#guarding;
    const { tools = this.#guarding.tools ?? [], ...rest } = { ...settings, ...callOptions } as JsonObject;
    const definitions = (tools as BindToolsInput[]).map((tool) => convertToOpenAITool(tool) as unknown as JsonObject);
    const conversation = readMessages(messages, definitions, withJsonSchemas(onlyTextOptions(rest)));
    return new Turn(guard, options, conversation, rest.response_format ? "json" : "text");
  }

  async #admit(turn: Turn, given: BaseMessage[], callOptions: CallOptions) {
    const { model, options, tools: bound, settings } = this.#guarding;
    const { tools: passed, ...rest } = { ...settings, ...callOptions } as JsonObject;
    const { request } = turn.reply.conversation;
    turn.assertHistory(rest.previous_response_id ? "previous_response_id" : undefined);
    const guarded = await turn.admit();
    turn.plan({ id: model.getName(), tier: options.tier });
    // An option or a tool in which nothing was masked goes as it came, with what only its own class knows.
    for (const [name, value] of Object.entries(asObject(guarded.options)))
      if (value !== asObject(request.options)[name]) rest[name] = value;
    const [before, after] = [objectsIn(request.tools), objectsIn(guarded.tools)];
    const tools = ((passed ?? bound) as BindToolsInput[] | undefined)?.map((tool, index) =>
      after[index] === before[index] ? tool : after[index]!,
    );
    return {
      model: tools?.length && model.bindTools ? model.bindTools(tools, rest) : model.withConfig(rest),
      messages: writeMessages(given, request.messages, guarded.messages),
      config: { callbacks: [], signal: callOptions.signal },
    };
  }
}

/** A Zod schema keeps its descriptions where no scan would find them. */
function withJsonSchemas(options: JsonObject): JsonObject {
  const plain = { ...options };
  const format = asObject(options.response_format);
  const { schema, ...about } = asObject(format.json_schema);
  // OpenAI's models send a Zod schema as a strict one.
  if (isInteropZodSchema(schema))
    plain.response_format = { ...format, json_schema: { ...about, strict: true, schema: toJsonSchema(schema) } };
  if (isInteropZodSchema(options.responseSchema)) plain.responseSchema = toJsonSchema(options.responseSchema);
  return plain;
}
