import { createServer } from "node:http";

// A model that costs as little as it can. Each response has its own id, as a provider's has.

const TEXT = "Done, thank you.";
const CHAT = JSON.stringify({
  choices: [{ index: 0, message: { role: "assistant", content: TEXT }, finish_reason: "stop" }],
  usage: { prompt_tokens: 500, completion_tokens: 4 },
});
const OUTPUT = JSON.stringify([{ type: "message", role: "assistant", content: [{ type: "output_text", text: TEXT }] }]);

let count = 0;
const server = createServer((request, response) => {
  request.resume().on("end", () => {
    const reply = request.url.endsWith("/responses") ? `{"id":"resp_${count++}","output":${OUTPUT}}` : CHAT;
    response.writeHead(200, { "content-type": "application/json", "content-length": reply.length }).end(reply);
  });
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/v1`));
