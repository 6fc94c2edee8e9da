import OpenAI from "openai";
import { createGuard } from "sallyport";
import { guardedFetch } from "sallyport/fetch";
import { findCustomer, LOOK_UP, scriptedModel } from "./scripted-model.js";

const client = new OpenAI({
  baseURL: await scriptedModel(LOOK_UP),
  apiKey: "none",
  fetch: guardedFetch(createGuard()),
});

const tools = [{ type: "function", function: { name: "find_customer" } }];
const messages = [{ role: "user", content: "Where is the order of ida@example.org?" }];
while (messages.at(-1).role !== "assistant") {
  const [{ message }] = (await client.chat.completions.create({ model: "scripted", messages, tools })).choices;
  messages.push(message);
  for (const { id, function: call } of message.tool_calls ?? [])
    messages.push({ role: "tool", tool_call_id: id, content: findCustomer(JSON.parse(call.arguments)) });
}
console.log(`The user reads: ${messages.at(-1).content}`);
