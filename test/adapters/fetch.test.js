import OpenAI from "openai";
import { expect, test, vi } from "vitest";
import { guardedFetch } from "../../src/adapters/fetch/index.ts";
import { failing } from "../gateway/support/replies.js";
import { guardWith } from "../support/guard.js";
import { calling, modelSaying } from "./support/model.js";
import { EMAIL, KEY, placeholderIn } from "./support/values.js";

const clientOf = ({ url }, policy = {}, options) =>
  new OpenAI({ baseURL: url, apiKey: "key", fetch: guardedFetch(guardWith(policy), options) });

test("a response can be continued by its id, with its values and the answer to its refused call", async () => {
  const model = await modelSaying(calling("drop_table", {}), () => ({ text: placeholderIn(model.sent(), "EMAIL") }));
  const { responses } = clientOf(model);
  const first = await responses.create({ model: "mock", input: `I am ${EMAIL}` });
  const second = await responses.create({ model: "mock", input: "Who?", previous_response_id: first.id });
  expect(second.output_text).toBe(EMAIL);
  expect(model.log[1].json.input[0]).toMatchObject({ type: "function_call_output", call_id: "call_1" });
  const stranger = responses.create({ model: "mock", input: "Who?", previous_response_id: "resp_other" });
  await expect(stranger).rejects.toMatchObject({ status: 400 });
});

test("what cannot be guarded is refused, once, unless the application lets it through", async () => {
  const model = await modelSaying();
  model.respond = failing(200);
  const draw = (client) => client.images.generate({ prompt: EMAIL });
  await expect(draw(clientOf(model))).rejects.toMatchObject({
    status: 403,
    message: expect.stringMatching(/unguarded/),
  });
  expect(model.log).toEqual([]);
  await draw(clientOf(model, {}, { unguarded: ({ pathname }) => pathname.includes("/images/") }));
  expect(model.log).toHaveLength(1);
});

test("the provider's error keeps its status, and loses a secret that it quotes", async () => {
  const model = await modelSaying();
  model.respond = failing(401, {}, `Bad key ${KEY}`);
  const error = await clientOf(model)
    .embeddings.create({ model: "mock", input: EMAIL })
    .catch((each) => each);
  expect([error.status, error.message]).toEqual([401, `401 Bad key ${placeholderIn(error.message)}`]);
  expect(model.sent()).not.toContain(EMAIL);
});

test("content that the policy calls confidential goes only to a Confidential model, and is reported", async () => {
  const model = await modelSaying({ text: "Fine" });
  const policy = { tiers: { confidentialTypes: ["EMAIL"] } };
  const reports = [];
  const ask = (options) => clientOf(model, policy, options).responses.create({ model: "mock", input: EMAIL });
  await expect(ask()).rejects.toThrow(/only a Confidential model/);
  await ask({ tier: "confidential", onReport: (report) => reports.push([...report.findings.input]) });
  expect([model.log.length, reports]).toEqual([1, [[["EMAIL", 1]]]]);
});

test("a tool that was loaded in an earlier response can still be called", async () => {
  const model = await modelSaying({ text: "Loaded" }, calling("find_note", {}));
  const { responses } = clientOf(model);
  const tools = [{ type: "function", name: "find_note" }];
  const first = await responses.create({ model: "mock", input: [{ type: "additional_tools", tools }] });
  const second = await responses.create({ model: "mock", input: "Find it", previous_response_id: first.id });
  expect(second.output).toMatchObject([{ type: "function_call", name: "find_note" }]);
});

test.each([
  ["reports no usage", (stream) => stream.finalChatCompletion()],
  ["is abandoned", (stream) => new Promise((left) => stream.on("content", () => stream.abort()).on("abort", left))],
])("a stream that %s still counts toward the budget", async (_, read) => {
  const model = await modelSaying({ text: "One two three" });
  const reports = [];
  const onReport = (report) => reports.push(report);
  const { completions } = clientOf(model, { budgets: { key: { maxTokens: 50 } } }, { onReport }).chat;
  const request = { model: "mock", messages: [{ role: "user", content: "word ".repeat(50) }] };
  await read(completions.stream(request));
  await vi.waitUntil(() => reports.length === 1, 30_000);
  await expect(completions.create(request)).rejects.toThrow(/50 tokens/);
});
