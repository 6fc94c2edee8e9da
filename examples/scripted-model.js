import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/**
 * Stands in for a provider, so that the examples need no API key. Each turn gets the email address as the model
 * saw it, and gives `{ text }` or `{ tool, input }`. Returns a base URL for the Chat Completions API.
 */
export async function scriptedModel(turns, show = (text) => console.log(`The model sees: ${text}`)) {
  const server = createServer(async (request, response) => {
    const { messages } = await json(request);
    const { content } = messages.at(-1);
    show(typeof content === "string" ? content : content.map(({ text }) => text).join(""));
    const { text = null, tool, input } = turns.shift()(/\[EMAIL_\w+\]/.exec(JSON.stringify(messages))?.[0]);
    const call = { id: randomUUID(), type: "function", function: { name: tool, arguments: JSON.stringify(input) } };
    const message = { role: "assistant", content: text, tool_calls: tool && [call] };
    const choices = [{ index: 0, message, finish_reason: tool ? "tool_calls" : "stop" }];
    response.writeHead(200, { "content-type": "application/json", connection: "close" });
    response.end(JSON.stringify({ id: randomUUID(), object: "chat.completion", model: "scripted", choices }));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/v1`;
}

/** Looks a customer up, and then answers. */
export const LOOK_UP = [
  (email) => ({ tool: "find_customer", input: { email } }),
  (email) => ({ text: `The order of ${email} has shipped.` }),
];

export function findCustomer({ email }) {
  console.log(`The tool got: ${email}`);
  return JSON.stringify({ phone: "+44 20 7946 0958", order: "shipped" });
}
