import { createServer } from "node:http";

// A model that costs as little as it can. In a stream, each piece of text comes with the time that it was sent.

const message = { role: "assistant", content: "Done, thank you." };
const usage = { prompt_tokens: 500, completion_tokens: 4, total_tokens: 504 };
const REPLY = JSON.stringify({
  id: "chatcmpl-1",
  object: "chat.completion",
  choices: [{ index: 0, message, finish_reason: "stop" }],
  usage,
});
const PIECES = 300;
const TEXT = "Good morning. ";

const STREAMS = {
  "/v1/chat/completions": {
    first: [],
    piece: { choices: [{ index: 0, delta: { content: TEXT } }] },
    last: { choices: [{ index: 0, delta: {}, finish_reason: "stop" }] },
  },
  "/v1/responses": {
    first: [{ type: "response.created", response: { id: "resp_1", output: [] } }],
    piece: { type: "response.output_text.delta", output_index: 0, content_index: 0, delta: TEXT },
    last: { type: "response.completed", response: { id: "resp_1", output: [] } },
  },
  "/v1/messages": {
    first: [
      { type: "message_start", message: { id: "msg_1", content: [] } },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    ],
    piece: { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: TEXT } },
    last: { type: "message_stop" },
  },
};

function stream(response, { first, piece, last }) {
  const event = (data) => `data: ${JSON.stringify(data)}\n\n`;
  const sentAt = [];
  response.setHeader("content-type", "text/event-stream").write(first.map(event).join(""));
  const timer = setInterval(() => {
    const text = event(piece);
    sentAt.push(String(process.hrtime.bigint()));
    response.write(text);
    if (sentAt.length < PIECES) return;
    clearInterval(timer);
    response.end(event(last));
    process.send(sentAt);
  }, 4);
}

const server = createServer((request, response) => {
  request.resume().on("end", () => {
    if (request.headers.accept === "text/event-stream") stream(response, STREAMS[request.url]);
    else response.writeHead(200, { "content-type": "application/json", "content-length": REPLY.length }).end(REPLY);
  });
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
