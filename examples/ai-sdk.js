import { createOpenAI } from "@ai-sdk/openai";
import { generateText, isStepCount, tool } from "ai";
import { createGuard } from "sallyport";
import { guarded } from "sallyport/ai-sdk";
import { z } from "zod";
import { findCustomer, LOOK_UP, scriptedModel } from "./scripted-model.js";

const model = createOpenAI({ baseURL: await scriptedModel(LOOK_UP), apiKey: "none" }).chat("scripted");
const tools = { find_customer: tool({ inputSchema: z.object({ email: z.email() }), execute: findCustomer }) };

const { text } = await generateText({
  ...guarded(createGuard(), { model, tools }),
  prompt: "Where is the order of ida@example.org?",
  stopWhen: isStepCount(5),
});
console.log(`The user reads: ${text}`);
