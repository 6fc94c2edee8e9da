import { ChatOpenAI } from "@langchain/openai";
import { createAgent, HumanMessage, providerStrategy, tool, toolStrategy } from "langchain";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { guardChatModel, guardMiddleware } from "../../src/adapters/langchain/index.ts";
import { guardWith } from "../support/guard.js";
import { calling, modelSaying, withoutUsage } from "./support/model.js";
import { EMAIL, placeholderIn } from "./support/values.js";

const chat = ({ url }) => new ChatOpenAI({ model: "mock", apiKey: "key", configuration: { baseURL: url } });
const input = { messages: [{ role: "user", content: `I am ${EMAIL}` }] };
const schema = z.object({ email: z.email() });
const contact = (request) => ({ email: placeholderIn(request, "EMAIL") });
const lookUp = (request) => calling("find_user", contact(request));
const greet = (request) => ({ text: `Hello ${contact(request).email}` });
const finder = (run) => tool(run, { name: "find_user", description: `Finds users such as ${EMAIL}`, schema });
const agentOf = (model, policy, more) =>
  createAgent({ model: chat(model), middleware: [guardMiddleware(guardWith(policy))], ...more });

test("the system prompt and the tools are masked, and the application's messages are left as they were", async () => {
  const model = await modelSaying(lookUp, greet);
  const run = vi.fn(({ email }) => `Found ${email}`);
  const message = new HumanMessage([{ type: "text", text: `I am ${EMAIL}` }]);
  const agent = agentOf(model, {}, { tools: [finder(run)], systemPrompt: `Serve ${EMAIL}` });
  const { messages } = await agent.invoke({ messages: [message] });
  expect(messages.map(({ text }) => text)).toEqual([`I am ${EMAIL}`, "", `Found ${EMAIL}`, `Hello ${EMAIL}`]);
  expect(model.sent()).not.toContain(EMAIL);
});

test("a speaker's name, and the text in a call's options, are masked", async () => {
  const model = await modelSaying({ text: "Fine" });
  const prediction = { type: "content", content: `Dear ${EMAIL}` };
  const message = new HumanMessage({ content: "Hello", name: EMAIL });
  await guardChatModel(guardWith(), chat(model)).invoke([message], { prediction });
  expect(model.log[0].json).toMatchObject({
    messages: [{ name: expect.stringMatching(/^EMAIL_\w+$/) }],
    prediction: { type: "content", content: expect.stringMatching(/^Dear \[EMAIL_/) },
  });
});

test("without a checkpointer, a call that asks is refused", async () => {
  const run = vi.fn();
  const agent = agentOf(await modelSaying(lookUp, greet), { tools: { ask: ["find_user"] } }, { tools: [finder(run)] });
  expect((await agent.invoke(input)).messages[2].text).toMatch(/no checkpointer/);
  expect(run).not.toHaveBeenCalled();
});

test("a tool's error still goes to the model, masked", async () => {
  const model = await modelSaying(lookUp, greet);
  const fail = ({ email }) => Promise.reject(new Error(`No user ${email}`));
  await agentOf(model, {}, { tools: [finder(fail)] }).invoke(input);
  expect(model.log[1].json.messages.at(-1).content).toMatch(/No user \[EMAIL_/);
});

test.each([
  ["the provider", providerStrategy, (request) => ({ text: JSON.stringify(contact(request)) })],
  ["a tool", toolStrategy, (request) => calling(request.tools[0].function.name, contact(request))],
])("structured output through %s is restored", async (_, strategy, turn) => {
  const agent = agentOf(await modelSaying(turn), {}, { responseFormat: strategy(schema) });
  expect((await agent.invoke(input)).structuredResponse).toEqual({ email: EMAIL });
});

test("streamEvents gives the guarded text, once", async () => {
  let heard = "";
  for await (const { event, data } of agentOf(await modelSaying(greet), {}).streamEvents(input, { version: "v2" }))
    if (event === "on_chat_model_stream") heard += data.chunk.text;
  expect(heard).toBe(`Hello ${EMAIL}`);
});

test("the typed event stream is guarded, and its calls are held", async () => {
  const run = vi.fn();
  const agent = agentOf(await modelSaying(lookUp, greet), { tools: { deny: ["find_user"] } }, { tools: [finder(run)] });
  const stream = await agent.streamEvents(input, { version: "v3" });
  let heard = "";
  for await (const message of stream.messages) for await (const text of message.text) heard += text;
  expect(heard).toBe(`Hello ${EMAIL}`);
  expect((await stream.output).messages[2].text).toMatch(/denied-tool/);
});

test("a model alone takes out a call that may not run", async () => {
  const guarded = guardChatModel(guardWith({ tools: { deny: ["find_user"] } }), chat(await modelSaying(lookUp)));
  const model = guarded.bindTools([finder(vi.fn())]);
  let streamed;
  for await (const chunk of await model.stream(input.messages)) streamed = streamed?.concat(chunk) ?? chunk;
  for (const reply of [await model.invoke(input.messages), streamed]) {
    expect([reply.tool_calls, reply.additional_kwargs.tool_calls]).toEqual([[], undefined]);
    expect(reply.text).toMatch(/^\[Sallyport\].*was denied/);
  }
});

const described = { type: "object", properties: { to: { type: "string", description: `Such as ${EMAIL}` } } };
const formatOf = (schema) => ({ response_format: { type: "json_schema", json_schema: { name: "reply", schema } } });

test.each([
  ["a response format", formatOf(described)],
  ["a response format in Zod", formatOf(z.object({ to: z.string().describe(`Such as ${EMAIL}`) }))],
  ["functions", { functions: [{ name: "find", parameters: described }] }],
  ["stop sequences", { stop: [EMAIL] }],
  ["a tool in a provider's own format", { tools: [{ name: "find", input_schema: described }] }],
])("the text in %s is masked", async (_, options) => {
  const model = await modelSaying({ text: '{"to":"me"}' });
  await guardChatModel(guardWith(), chat(model)).invoke("Hello", options);
  expect(model.sent()).not.toContain(EMAIL);
  expect(model.sent()).toContain("[EMAIL_");
});

test("an agent's output schema is masked in each provider's option", async () => {
  const inner = chat(await modelSaying({ text: '{"to":"me"}' }));
  const withConfig = vi.spyOn(inner, "withConfig");
  const middleware = [guardMiddleware(guardWith())];
  await createAgent({ model: inner, middleware, responseFormat: providerStrategy(described) }).invoke(input);
  const [{ response_format, outputConfig, responseSchema }] = withConfig.mock.calls[0];
  for (const { properties } of [response_format.json_schema.schema, outputConfig.format.schema, responseSchema])
    expect(properties.to.description).toMatch(/^Such as \[EMAIL_/);
});

test.each([
  ["reports no usage", false],
  ["is abandoned", true],
])("a stream that %s still counts toward the budget", async (_, leaves) => {
  const inner = chat(withoutUsage(await modelSaying({ text: "One two three four five six" })));
  const onReport = vi.fn();
  const model = guardChatModel(guardWith({ budgets: { key: { maxTokens: 50 } } }), inner, { onReport });
  for await (const _chunk of await model.stream("word ".repeat(50))) if (leaves) break;
  await vi.waitUntil(() => onReport.mock.calls.length === 1, 30_000);
  await expect(model.invoke("Hello")).rejects.toThrow(/50 tokens/);
});

test("a reply that is blocked still counts toward the budget", async () => {
  const scanners = { banSubstrings: { values: ["swordfish"], direction: "output" } };
  const guard = guardWith({ scanners, budgets: { key: { maxTokens: 100 } } });
  const model = guardChatModel(guard, chat(await modelSaying({ text: "swordfish" })));
  await expect(model.invoke("Hello")).rejects.toThrow(/banSubstrings/);
  await expect(model.invoke("Hello")).rejects.toThrow(/100 tokens/);
});
