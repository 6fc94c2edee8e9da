import { once } from "node:events";
import { request as httpRequest } from "node:http";
import OpenAI from "openai";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { startGateway } from "../../src/gateway/server.ts";
import { guardWith, shortened } from "../support/guard.js";
import { answer, chunkOf, event, startModel } from "../support/model.js";
import { githubToken } from "../support/samples.js";

const EMAIL = "ida@example.org";
const guard = guardWith({ scanners: { banSubstrings: { values: ["falcon"] } } });
const user = (content) => ({ model: "mock", messages: [{ role: "user", content }] });

let model;
let gateway;
let client;

beforeAll(async () => {
  model = await startModel();
  gateway = await startGateway({ guard, upstream: new URL(model.url), port: 0 });
  client = new OpenAI({ baseURL: `${gateway.url}/v1`, apiKey: "caller-key", maxRetries: 0 });
});
beforeEach(() => model.reset());
afterAll(async () => {
  model.close();
  await gateway.close();
});

const post = (body, init) => fetch(`${gateway.url}/v1/chat/completions`, { method: "POST", body, ...init });

describe.each([
  ["whole", (params) => client.chat.completions.create(params)],
  ["streamed", (params) => client.chat.completions.stream(params).finalChatCompletion()],
])("%s", (_, complete) => {
  const choiceFor = async (params) => (await complete(params)).choices[0];

  test("the model sees placeholders, and the caller gets the personal data back", async () => {
    const { message } = await choiceFor(user(`I am ${EMAIL}, key ${githubToken}`));
    expect(shortened(model.log[0].json.messages[0].content)).toBe("I am [EMAIL], key [SECRET]");
    expect(shortened(message.content)).toBe(`You said: I am ${EMAIL}, key [SECRET]`);
    expect(model.log[0]).toMatchObject({
      url: "/v1/chat/completions",
      headers: { authorization: "Bearer caller-key" },
    });
  });

  test("tool arguments are restored, in each call", async () => {
    model.respond = (request, response) => {
      const call = (id) => ({
        id,
        type: "function",
        function: { name: "send", arguments: JSON.stringify({ to: request.messages[0].content, id }) },
      });
      answer(request, response, { content: "Sending now", tool_calls: [call("a"), call("b")] });
    };
    const tools = [{ type: "function", function: { name: "send", strict: true, parameters: { type: "object" } } }];
    const { message, finish_reason } = await choiceFor({ ...user(EMAIL), tools });
    expect([message.content, finish_reason]).toEqual(["Sending now", "tool_calls"]);
    expect(message.tool_calls.map((call) => [call.id, JSON.parse(call.function.arguments)])).toEqual([
      ["a", { to: EMAIL, id: "a" }],
      ["b", { to: EMAIL, id: "b" }],
    ]);
  });

  test("log probabilities arrive, unless they would spell out what was masked", async () => {
    const logprobsOf = async (content) => {
      const logprobs = { content: [{ token: content, logprob: 0, bytes: null, top_logprobs: [] }], refusal: null };
      model.respond = (request, response) => answer(request, response, { content, logprobs });
      return (await choiceFor(user("hi"))).logprobs;
    };
    expect((await logprobsOf("Fine")).content).toMatchObject([{ token: "Fine" }]);
    expect(await logprobsOf(githubToken)).toBeNull();
  });

  test("a blocked request names its scanner and place, and reaches no model", async () => {
    await expect(complete(user("the falcon"))).rejects.toMatchObject({
      status: 403,
      code: "sallyport_blocked",
      message: expect.stringMatching(/"banSubstrings".*messages\[0\]\.content/),
    });
    expect(model.log).toEqual([]);
  });

  test("a blocked reply ends as filtered", async () => {
    model.respond = (request, response) => answer(request, response, { content: "It is the falcon, as you know" });
    const choice = await choiceFor(user("hi"));
    expect(choice.finish_reason).toBe("content_filter");
    expect(JSON.stringify(choice)).not.toMatch(/falc|know/);
  });

  test("the upstream's refusal keeps its status and headers, and is scanned", async () => {
    const body = JSON.stringify({ error: { message: `Slow down, ${githubToken}`, code: "rate_limit" } });
    model.respond = (_, response) =>
      response.writeHead(429, { "retry-after": "7", "content-type": "application/json" }).end(body);
    const error = await complete(user("hi")).catch((thrown) => thrown);
    expect([error.status, error.code, error.headers.get("retry-after"), shortened(error.message)]).toEqual([
      429,
      "rate_limit",
      "7",
      "429 Slow down, [SECRET]",
    ]);
  });

  test("a redirect is not passed on, since the client would resend its request unredacted", async () => {
    model.respond = (_, response) => response.writeHead(307, { location: `${model.url}/elsewhere` }).end();
    await expect(complete(user(EMAIL))).rejects.toMatchObject({ status: 502 });
    expect(model.log).toHaveLength(1);
  });
});

test("every role, turn and field is scanned, and nothing else changes", async () => {
  const request = (email, card, bare = email) => ({
    model: "mock",
    messages: [
      { role: "system", content: email },
      { role: "developer", content: [{ type: "text", text: email, cache_control: { type: "ephemeral" } }] },
      {
        role: "user",
        name: bare,
        content: [
          { type: "image_url", image_url: { url: "data:image/png;base64,/4155550132/" } },
          { type: "file", file: { filename: `for ${email}`, file_data: `data:text/plain;base64,${btoa(email)}` } },
          { type: "file", file: { file_data: btoa(email) } },
        ],
      },
      {
        role: "assistant",
        content: null,
        refusal: email,
        reasoning_content: email,
        reasoning_details: [{ type: "reasoning.encrypted", data: githubToken }],
        function_call: { name: "old", arguments: `{"to":"${email}"}` },
        tool_calls: [
          { id: "call_1", type: "function", function: { name: "pay", arguments: `{"card": ${card}}` } },
          { id: "call_2", type: "custom", custom: { name: "note", input: email } },
        ],
      },
      { role: "tool", tool_call_id: "call_1", content: `paid by ${email}` },
      { role: "user", content: "thanks" },
    ],
    tools: [
      {
        type: "function",
        function: { name: "pay", description: email, parameters: { properties: { type: { enum: [email] } } } },
      },
    ],
    prediction: { type: "content", content: email },
    metadata: { id: email },
    user: email,
    new_field: { nested: [email, 1.5] },
  });
  const run = guard.run();
  const [email, card] = (await run.input(`${EMAIL} 4242424242424242`)).text.split(" ");
  await client.chat.completions.create(request(EMAIL, "4242424242424242"));
  expect(model.log[0].body).toBe(JSON.stringify(request(email, `"${card}"`, email.slice(1, -1))));
});

test("a big integer is forwarded exactly", async () => {
  const body = '{"seed":9223372036854775807,"messages":[{"role":"user","content":"hi"}]}';
  await post(body);
  expect(model.log[0].body).toBe(body);
});

describe("a stream", () => {
  const begin = (response, content) =>
    response.setHeader("content-type", "text/event-stream").write(event(chunkOf({ delta: { content } })));

  test("passes text on before the model has finished, and cancels the model when the caller leaves", async () => {
    let closed;
    model.respond = (_, response) => {
      closed = once(response, "close");
      begin(response, "Good morning. ");
    };
    for await (const chunk of await client.chat.completions.create({ ...user("hi"), stream: true })) {
      expect(chunk.choices[0].delta.content).toBe("Good morning. ");
      break;
    }
    await closed;
  });

  test("holds back text in parts, and ends reasoning before the answer starts", async () => {
    const parts = [githubToken.slice(0, 9), githubToken.slice(9)].map((text) => ({
      content: [{ type: "text", text }],
    }));
    const deltas = [{ reasoning: "Let me think" }, { content: "So, " }, ...parts];
    model.respond = (_, response) =>
      response.end(deltas.map((delta) => event(chunkOf({ delta }))).join("") + event("[DONE]"));
    const pieces = [];
    for await (const { choices } of await client.chat.completions.create({ ...user("hi"), stream: true })) {
      const { reasoning, content } = choices[0].delta;
      pieces.push(reasoning ?? content[0]?.text ?? content);
    }
    expect(shortened(pieces.join(""))).toBe("Let me thinkSo, [SECRET]");
  });

  test("keeps choices apart, and passes usage on", async () => {
    model.respond = (request, response) => {
      const placeholder = request.messages[0].content;
      const both = (choice) => [0, 1].map((index) => event(chunkOf({ index, ...choice }))).join("");
      const pieces = [placeholder.slice(0, 9), placeholder.slice(9)].map((content) =>
        both({ delta: { role: "assistant", content } }),
      );
      const usage = event({ ...chunkOf(), choices: [], usage: { total_tokens: 7 } });
      response.end(pieces.join("") + both({ delta: {}, finish_reason: "stop" }) + usage + event("[DONE]"));
    };
    const { choices, usage } = await client.chat.completions.stream({ ...user(EMAIL), n: 2 }).finalChatCompletion();
    expect([...choices.map(({ message }) => message.content), usage.total_tokens]).toEqual([EMAIL, EMAIL, 7]);
  });

  test.each([
    ["dies", (response) => setTimeout(() => response.destroy(), 20)],
    ["just stops", (response) => response.end()],
    ["sends a broken event", (response) => response.end(event("{oops"))],
    ["sends an error", (response) => response.end(event({ error: { message: "overloaded" } }))],
  ])("whose upstream %s is an error, and releases nothing held", async (_, fail) => {
    model.respond = (_, response) => {
      begin(response, `Here, ${githubToken.slice(0, 20)}`);
      fail(response);
    };
    let text = "";
    const read = async () => {
      for await (const chunk of await client.chat.completions.create({ ...user("hi"), stream: true }))
        text += chunk.choices[0].delta.content;
    };
    await expect(read()).rejects.toThrow(/upstream|overloaded/);
    expect(text).toBe("Here, ");
  });
});

describe("what cannot be guarded is refused, and reaches no model", () => {
  const deep = `{"messages":[],"x":${"[".repeat(200)}${"]".repeat(200)}}`;

  test.each([
    ["another path", () => fetch(`${gateway.url}/v1/completions`, { method: "POST", body: "{}" }), 404, /not guarded/],
    ["broken JSON", () => post(`{"messages": ${EMAIL}`), 400, /not a JSON object/],
    ["UTF-16", () => post(Buffer.from(JSON.stringify(user("hi")), "utf16le")), 400, /UTF-8/],
    ["no messages", () => post('{"prompt":"hi"}'), 400, /"messages"/],
    ["deep nesting", () => post(deep), 400, /nested more than 128/],
    ["a huge body", () => post(Buffer.alloc(guard.policy.gateway.maxBodyBytes + 1)), 413, /larger than/],
    ["compression", () => post("{}", { headers: { "content-encoding": "gzip" } }), 415, /compressed/],
    ["a web page", () => post("{}", { headers: { origin: "https://other.example" } }), 403, /Origin/],
  ])("%s", async (_, send, status, message) => {
    const response = await send();
    const { error } = await response.json();
    expect([response.status, model.log]).toEqual([status, []]);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain("ida");
  });

  test("a foreign host name", async () => {
    const [response] = await once(
      httpRequest(`${gateway.url}/healthz`, { headers: { host: "other.example" } }).end(),
      "response",
    );
    expect(response.resume().statusCode).toBe(403);
  });
});

test("an upstream that is down gives a clear error", async () => {
  const gone = await startModel();
  gone.close();
  const lonely = await startGateway({ guard, upstream: new URL(gone.url), port: 0 });
  const asked = new OpenAI({ baseURL: `${lonely.url}/v1`, apiKey: "k", maxRetries: 0 }).chat.completions.create(
    user("hi"),
  );
  await expect(asked).rejects.toThrow(/502.*could not be reached \(ECONNREFUSED\)/);
  await lonely.close();
});
