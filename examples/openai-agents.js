import { Agent, OpenAIProvider, Runner, tool } from "@openai/agents";
import { createGuard } from "sallyport";
import { guardAgent } from "sallyport/openai-agents";
import { z } from "zod";
import { findCustomer, LOOK_UP, scriptedModel } from "./scripted-model.js";

const provider = new OpenAIProvider({ baseURL: await scriptedModel(LOOK_UP), apiKey: "none", useResponses: false });
const parameters = z.object({ email: z.email() });
const agent = new Agent({
  name: "Support",
  model: await provider.getModel("scripted"),
  tools: [tool({ name: "find_customer", description: "Finds a customer", parameters, execute: findCustomer })],
});

// The SDK's traces go to OpenAI, and by default hold the real arguments and results of tools.
const runner = new Runner({ tracingDisabled: true });
const { finalOutput } = await runner.run(guardAgent(createGuard(), agent), "Where is the order of ida@example.org?");
console.log(`The user reads: ${finalOutput}`);
