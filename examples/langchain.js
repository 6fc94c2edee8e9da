import { ChatOpenAI } from "@langchain/openai";
import { createAgent, tool } from "langchain";
import { createGuard } from "sallyport";
import { guardMiddleware } from "sallyport/langchain";
import { z } from "zod";
import { findCustomer, LOOK_UP, scriptedModel } from "./scripted-model.js";

const agent = createAgent({
  model: new ChatOpenAI({
    model: "scripted",
    apiKey: "none",
    configuration: { baseURL: await scriptedModel(LOOK_UP) },
  }),
  tools: [tool(findCustomer, { name: "find_customer", schema: z.object({ email: z.email() }) })],
  middleware: [guardMiddleware(createGuard())],
});

const { messages } = await agent.invoke({ messages: ["Where is the order of ida@example.org?"] });
console.log(`The user reads: ${messages.at(-1).text}`);
