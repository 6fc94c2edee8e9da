import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { chunked } from "./guard.js";

const ENVELOPE = { id: "chatcmpl-1", created: 1, model: "mock" };

export const chunkOf = (choice) => ({
  ...ENVELOPE,
  object: "chat.completion.chunk",
  choices: [{ index: 0, finish_reason: null, ...choice }],
});
export const event = (data) => `data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`;

/** Answers with a message, whole or in three-character deltas, as the request asked. */
export function answer(request, response, { content = null, tool_calls, logprobs }) {
  const finish_reason = tool_calls ? "tool_calls" : "stop";
  if (!request.stream) {
    const choices = [{ index: 0, message: { role: "assistant", content, tool_calls }, logprobs, finish_reason }];
    response
      .setHeader("content-type", "application/json")
      .end(JSON.stringify({ ...ENVELOPE, object: "chat.completion", choices }));
    return;
  }
  const deltas = [
    ...chunked(content ?? "", 3).map((piece) => ({ content: piece })),
    ...(tool_calls ?? []).flatMap(({ id, type, function: { name, arguments: args } }, index) => [
      { tool_calls: [{ index, id, type, function: { name, arguments: "" } }] },
      ...chunked(args, 3).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ];
  response.setHeader("content-type", "text/event-stream");
  response.write(event(chunkOf({ delta: { role: "assistant" } })));
  for (const [index, delta] of deltas.entries())
    response.write(event(chunkOf({ delta, logprobs: index === 0 ? logprobs : null })));
  response.write(event(chunkOf({ delta: {}, finish_reason })));
  response.end(event({ ...chunkOf(), choices: [], usage: { total_tokens: 7 } }) + event("[DONE]"));
}

/** A model on loopback. It logs what it gets, and by default repeats the last message. */
export async function startModel() {
  const model = {
    log: [],
    reset() {
      model.log = [];
      model.respond = (request, response) =>
        answer(request, response, { content: `You said: ${request.messages.at(-1).content}` });
    },
  };
  model.reset();
  const server = createServer(async (request, response) => {
    const body = await readText(request);
    const json = body === "" ? undefined : JSON.parse(body);
    model.log.push({ url: request.url, headers: request.headers, body, json });
    model.respond(json, response);
  });
  /** Every connection ever made to it. */
  model.sockets = [];
  server.on("connection", (socket) => model.sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  model.url = `http://127.0.0.1:${server.address().port}/v1`;
  model.close = () => {
    server.close();
    server.closeAllConnections();
  };
  return model;
}
