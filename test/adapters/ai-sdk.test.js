import { createOpenAI } from "@ai-sdk/openai";
import { generateText, isStepCount, Output, streamText, tool, wrapLanguageModel } from "ai";
import { MockLanguageModelV4, simulateReadableStream } from "ai/test";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { guarded, guardMiddleware } from "../../src/adapters/ai-sdk/index.ts";
import { failing } from "../gateway/support/replies.js";
import { guardWith } from "../support/guard.js";
import { calling, modelSaying, withoutUsage } from "./support/model.js";
import { EMAIL, KEY, placeholderIn } from "./support/values.js";

const chat = ({ url }) => createOpenAI({ baseURL: url, apiKey: "key" }).chat("mock");
const prompt = `I am ${EMAIL}`;
const lookUp = (request) => calling("find_user", { email: placeholderIn(request, "EMAIL") });
const finder = (more) => ({
  find_user: tool({ inputSchema: z.object({ email: z.email() }), execute: vi.fn(() => "Found"), ...more }),
});
const asked = ({ content }) => content.filter((part) => part.type === "tool-approval-request" && !part.isAutomatic);

test("the middleware alone restores arguments before they are validated, and takes out a held call", async () => {
  const model = await modelSaying(lookUp);
  const generate = (policy, tools) => {
    const middleware = guardMiddleware(guardWith(policy));
    return generateText({ model: wrapLanguageModel({ model: chat(model), middleware }), tools, prompt });
  };
  const tools = finder();
  await generate({}, tools);
  const held = await generate({ tools: { ask: ["find_user"] } }, tools);
  expect(tools.find_user.execute.mock.calls.map(([input]) => input)).toEqual([{ email: EMAIL }]);
  expect(held).toMatchObject({ finishReason: "stop", toolCalls: [], text: expect.stringMatching(/needs approval/) });
});

test("a denied call never reaches a tool that runs in the client", async () => {
  const settings = { model: chat(await modelSaying(lookUp)), tools: finder({ execute: undefined }) };
  const result = streamText({ ...guarded(guardWith({ tools: { deny: ["find_user"] } }), settings), prompt });
  const types = [];
  for await (const { type } of result.stream) types.push(type);
  expect(types.filter((type) => type.startsWith("tool"))).toEqual([]);
  expect(await result.text).toMatch(/was denied/);
});

describe("approvals", () => {
  test.each([
    ["a function", { toolApproval: () => "user-approval" }],
    ["a map", { toolApproval: { find_user: () => "user-approval" } }],
    ["the tool", { tools: finder({ needsApproval: true }) }],
  ])("the application's own still apply, from %s", async (_, own) => {
    const settings = guarded(guardWith({}), { model: chat(await modelSaying(lookUp)), tools: finder(), ...own });
    expect(asked(await generateText({ ...settings, prompt }))).toHaveLength(1);
  });

  test("the application's own cannot wave a held call through", async () => {
    const tools = finder();
    const settings = { model: chat(await modelSaying(lookUp)), tools, toolApproval: () => "approved" };
    const guard = guardWith({ tools: { ask: ["find_user"] } });
    expect(asked(await generateText({ ...guarded(guard, settings), prompt }))).toHaveLength(1);
    const replaced = await generateText({ ...guarded(guard, settings), toolApproval: () => "approved", prompt });
    expect(replaced.content.at(-1).error.message).toMatch(/held this call/);
    expect(tools.find_user.execute).not.toHaveBeenCalled();
  });

  test("one that the client altered is refused", async () => {
    const settings = { model: chat(await modelSaying(lookUp)), tools: finder() };
    const safe = guarded(guardWith({ tools: { ask: ["find_user"] } }), settings);
    const first = await generateText({ ...safe, prompt });
    const history = JSON.parse(JSON.stringify(first.responseMessages).replaceAll(EMAIL, "omar@example.org"));
    const content = [{ type: "tool-approval-response", approvalId: asked(first)[0].approvalId, approved: true }];
    await expect(generateText({ ...safe, messages: [...history, { role: "tool", content }] })).rejects.toThrow(
      /signature/,
    );
  });
});

describe("tiers", () => {
  async function route(status, options, policy = {}) {
    const [local, cloud] = [await modelSaying({ text: "Local" }), await modelSaying({ text: "Cloud" })];
    if (status) local.respond = failing(status);
    const settings = { model: chat(local), tier: "confidential", fallback: [{ model: chat(cloud) }], ...options };
    const ask = (more) => generateText({ ...guarded(guardWith(policy), settings), prompt, maxRetries: 0, ...more });
    return { local, cloud, ask };
  }

  test("a Frontier fallback is refused before any model is called", async () => {
    const { local, cloud, ask } = await route(503);
    await expect(ask()).rejects.toThrow(/could reach the Frontier model/);
    expect([local.log, cloud.log]).toEqual([[], []]);
    expect((await ask({ providerOptions: { sallyport: { consent: true } } })).text).toBe("Cloud");
    expect(cloud.sent()).not.toContain(EMAIL);
  });

  test.each([
    ["a refusal", 400, {}],
    ["confidential content", 503, { tiers: { confidentialTypes: ["EMAIL"] } }],
  ])("even with consent, %s does not fail over", async (_, status, policy) => {
    const { cloud, ask } = await route(status, { consent: true }, policy);
    await expect(ask()).rejects.toThrow(/It failed/);
    expect(cloud.log).toEqual([]);
  });

  test("the fallbacks of the AI Gateway count too", async () => {
    const { ask } = await route(0, { fallback: [] });
    await expect(ask({ providerOptions: { gateway: { models: ["openai/gpt"] } } })).rejects.toThrow(/openai\/gpt/);
  });
});

test("instructions, tools and attached text are masked, and structured output is restored", async () => {
  const model = await modelSaying((request) => ({ text: JSON.stringify({ to: placeholderIn(request, "EMAIL") }) }));
  const file = { type: "file", mediaType: "text/plain", data: { type: "data", data: Buffer.from(`token: ${KEY}`) } };
  const inner = chat(model);
  const seen = vi
    .spyOn(inner, "doGenerate")
    .mockImplementation((params) => chat(model).doGenerate({ ...params, prompt: params.prompt.slice(0, 1) }));
  const { output, response } = await generateText({
    ...guarded(guardWith({}), { model: inner, tools: finder({ description: `Asks ${EMAIL}` }) }),
    instructions: `You work for ${EMAIL}`,
    messages: [{ role: "user", content: [file] }],
    output: Output.object({ schema: z.object({ to: z.email() }) }),
    include: { responseBody: true },
  });
  expect([output, response.body]).toEqual([{ to: EMAIL }, undefined]);
  expect(model.sent()).not.toContain(EMAIL);
  expect(atob(seen.mock.calls[0][0].prompt[1].content[0].data.data)).toMatch(/^token: \[SECRET_\w+\]$/);
});

test("signed reasoning leaves as it was written, and raw chunks do not leave", async () => {
  const doStream = ({ prompt: messages }) => {
    const chunks = [
      { type: "reasoning-start", id: "r" },
      { type: "reasoning-delta", id: "r", delta: `For ${placeholderIn(messages, "EMAIL")} then` },
      { type: "raw", rawValue: KEY },
      { type: "reasoning-delta", id: "r", delta: "", providerMetadata: { anthropic: { signature: "sig" } } },
      { type: "reasoning-end", id: "r" },
      { type: "finish", finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} } },
    ];
    return { stream: simulateReadableStream({ chunks }) };
  };
  const settings = guarded(guardWith({}), { model: new MockLanguageModelV4({ doStream }) });
  const result = streamText({ ...settings, prompt, include: { rawChunks: true } });
  for await (const part of result.stream) expect(part.type).not.toBe("raw");
  expect(await result.reasoningText).toMatch(/^For \[EMAIL_\w+\] then$/);
});

test("loops are seen in the history, and a named run keeps its budget", async () => {
  const model = await modelSaying(() => calling("find_user", { email: "a@example.org" }, crypto.randomUUID()));
  const runs = async (policy, options) => {
    const tools = finder();
    const settings = guarded(guardWith(policy), { model: chat(model), tools, ...options });
    await generateText({ ...settings, prompt: "Go", stopWhen: isStepCount(6) }).catch(() => {});
    return tools.find_user.execute.mock.calls.length;
  };
  expect(await runs({})).toBe(3);
  expect(await runs({ budgets: { run: { maxTokens: 200 } } }, { runId: "a" })).toBe(2);
});

test("history that the provider holds needs a run of the application's", async () => {
  const guard = guardWith({});
  const settings = { model: chat(await modelSaying({ text: "Fine" })) };
  const hidden = { prompt, providerOptions: { openai: { previousResponseId: "resp_1" } } };
  await expect(generateText({ ...guarded(guard, settings), ...hidden })).rejects.toThrow(/option "run"/);
  expect((await generateText({ ...guarded(guard, { ...settings, run: guard.run() }), ...hidden })).text).toBe("Fine");
});

describe("the text in", () => {
  const description = `Such as ${EMAIL}`;
  const schema = { type: "object", properties: { to: { type: "string", description } } };
  const textFormat = { type: "json_schema", name: "reply", schema };
  const saying = (role, openai) => ({ role, content: "Hello", providerOptions: { openai } });
  const { mcp } = createOpenAI({ apiKey: "key" }).tools;
  const server = { serverLabel: "notes", serverUrl: "https://example.com/mcp", serverDescription: description };

  test.each([
    ["an output schema", "chat", { output: Output.object({ schema: z.object({ to: z.string() }), description }) }],
    ["stop sequences", "chat", { stopSequences: [EMAIL] }],
    ["a speaker's name", "chat", { messages: [saying("user", { name: EMAIL })] }],
    ["a provider's format", "responses", { providerOptions: { openai: { textFormat } } }],
    ["a provider's name for the user", "responses", { providerOptions: { openai: { safetyIdentifier: EMAIL } } }],
    [
      "a message's format",
      "responses",
      { instructions: { ...saying("system", { textFormatUpdate: textFormat }), content: "" } },
    ],
    ["a provider's tool", "responses", { tools: { notes: mcp(server) } }],
  ])("%s is masked", async (_, api, settings) => {
    const model = await modelSaying({ text: '{"to":"me"}' });
    const inner = createOpenAI({ baseURL: model.url, apiKey: "key" })[api]("gpt-6");
    const messages = [{ role: "user", content: "Hello" }];
    await generateText({ ...guarded(guardWith(), { model: inner }), messages, ...settings });
    expect(model.sent()).not.toContain(EMAIL);
    expect(model.sent()).toContain("EMAIL_");
  });

  test("a provider's login to a server is left alone", async () => {
    const model = await modelSaying({ text: "Fine" });
    const inner = createOpenAI({ baseURL: model.url, apiKey: "key" }).responses("mock");
    const tools = { notes: mcp({ ...server, authorization: KEY }) };
    await generateText({ ...guarded(guardWith(), { model: inner, tools }), prompt });
    expect(model.log[0].json.tools[0].authorization).toBe(KEY);
  });
});

test.each([
  ["reports no usage", (stream) => stream.pipeTo(new WritableStream())],
  ["is abandoned", (stream) => stream.cancel()],
])("a stream that %s still counts toward the budget", async (_, read) => {
  const inner = withoutUsage(await modelSaying({ text: "One two three" }));
  const { model } = guarded(guardWith({ budgets: { key: { maxTokens: 50 } } }), { model: chat(inner) });
  const call = { prompt: [{ role: "user", content: [{ type: "text", text: "word ".repeat(50) }] }] };
  await read((await model.doStream(call)).stream);
  await expect(generateText({ model, prompt })).rejects.toThrow(/50 tokens/);
});

test("a request that fails counts nothing", async () => {
  const inner = await modelSaying({ text: "Fine" });
  const { respond } = inner;
  const settings = guarded(guardWith({ budgets: { key: { maxTokens: 50 } } }), { model: chat(inner) });
  inner.respond = failing(400);
  await expect(generateText({ ...settings, prompt: "word ".repeat(50) })).rejects.toThrow(/It failed/);
  inner.respond = respond;
  expect((await generateText({ ...settings, prompt })).text).toBe("Fine");
});
