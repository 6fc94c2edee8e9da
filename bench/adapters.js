import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessageChunk } from "@langchain/core/messages";
import { ChatGenerationChunk } from "@langchain/core/outputs";
import { wrapLanguageModel } from "ai";
import { guardMiddleware } from "../dist/ai-sdk.js";
import { guardedFetch } from "../dist/fetch.js";
import { createGuard } from "../dist/index.js";
import { guardChatModel } from "../dist/langchain.js";
import { guardModel } from "../dist/openai-agents.js";
import { micros, printTable, race } from "./measure.js";
import { TEXTS } from "./texts.js";

const CHUNKS = 4000;
const PROMPT = "Write to ida@example.org";

async function drain(stream) {
  let count = 0;
  for await (const _ of await stream) count++;
  if (count === 0) throw new Error("The stream was empty.");
}

function streamOf(items) {
  let index = 0;
  return new ReadableStream({ pull: (to) => (index < items.length ? to.enqueue(items[index++]) : to.close()) });
}

// Each gives a function that reads one reply from a model in memory, and the same with the adapter around that model.

function aiSdk(guard, pieces) {
  const parts = [
    { type: "text-start", id: "0" },
    ...pieces.map((delta) => ({ type: "text-delta", id: "0", delta })),
    { type: "text-end", id: "0" },
    { type: "finish", finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} } },
  ];
  const model = { specificationVersion: "v4", doStream: async () => ({ stream: streamOf(parts) }) };
  const prompt = [{ role: "user", content: [{ type: "text", text: PROMPT }] }];
  const models = [model, wrapLanguageModel({ model, middleware: guardMiddleware(guard) })];
  return models.map((each) => async () => drain((await each.doStream({ prompt })).stream));
}

function langChain(guard, pieces) {
  class Model extends BaseChatModel {
    _llmType() {
      return "bench";
    }
    async *_streamResponseChunks() {
      for (const text of pieces)
        yield new ChatGenerationChunk({ text, message: new AIMessageChunk({ id: "1", content: text }) });
    }
  }
  return [new Model({}), guardChatModel(guard, new Model({}))].map((each) => () => drain(each.stream(PROMPT)));
}

function openaiAgents(guard, pieces) {
  const output = [{ role: "assistant", content: [{ type: "output_text", text: pieces.join("") }] }];
  const model = {
    async *getStreamedResponse() {
      for (const delta of pieces) yield { type: "output_text_delta", delta };
      yield { type: "response_done", response: { output, usage: {} } };
    },
  };
  const request = { input: PROMPT, tools: [], handoffs: [], outputType: "text", modelSettings: {} };
  return [model, guardModel(guard, model)].map((each) => () => drain(each.getStreamedResponse(request)));
}

function fetching(guard, pieces, eventsPerRead) {
  const event = (choice) =>
    `data: ${JSON.stringify({ id: "1", object: "chat.completion.chunk", choices: [{ index: 0, ...choice }] })}\n\n`;
  const events = [
    ...pieces.map((content) => event({ delta: { content } })),
    event({ delta: {}, finish_reason: "stop" }),
  ];
  const reads = [];
  while (events.length > 0) reads.push(Buffer.from(events.splice(0, eventsPerRead).join("")));
  const send = async () => new Response(streamOf(reads));
  const body = JSON.stringify({ stream: true, messages: [{ role: "user", content: PROMPT }] });
  const read = (each) => async () =>
    drain((await each("http://localhost/v1/chat/completions", { method: "POST", body })).body);
  return [send, guardedFetch(guard, { fetch: send })].map(read);
}

export async function adapters() {
  const pieces = TEXTS.prose()
    .slice(0, CHUNKS * 4)
    .match(/.{1,4}/gs);
  const rows = [];
  for (const [name, contenders] of [
    ["AI SDK", aiSdk],
    ["LangChain", langChain],
    ["OpenAI Agents", openaiAgents],
    ["fetch, one event a read", (...given) => fetching(...given, 1)],
    ["fetch, ten events a read", (...given) => fetching(...given, 10)],
  ]) {
    const [bare, guarded] = await race(CHUNKS, ...contenders(createGuard(), pieces));
    rows.push([name, micros(bare), micros(guarded), micros(guarded - bare)]);
  }
  printTable("A streamed chunk of four characters, in µs", ["Adapter", "Bare", "Guarded", "Added"], rows);
}
