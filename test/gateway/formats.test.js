import { describe, expect, test } from "vitest";
import { MemoryStore } from "../../src/core/memory-store.ts";
import { anthropicMessages, guardMiddleware, openaiResponses, wrapModel } from "../../src/index.ts";
import { chunked, shortened } from "../support/guard.js";
import { chunkOf } from "../support/model.js";
import { githubToken } from "../support/samples.js";
import { FORMATS } from "./support/clients.js";
import { replyFor, saying, writeEvents } from "./support/replies.js";
import { EMAIL, openGateway, placeholderIn } from "./support/rig.js";

const CARD = "4242424242424242";
const PNG = "/4155550132/";
const cache_control = { type: "ephemeral", ttl: "1h" };
const bothWays = [{ streamed: false }, { streamed: true }];
const replying = (body) => (_, response) =>
  response.setHeader("content-type", "application/json").end(JSON.stringify(body));

/** Sends the request with real values, and expects it upstream with placeholders and no other change. */
async function expectOnlyMasked(path, requestWith) {
  const { guard, model, post } = await openGateway();
  const [email, card] = (await guard.run().input(`${EMAIL} ${CARD}`)).text.split(" ");
  const response = await post(path, requestWith(EMAIL, Number(CARD)));
  expect(model.log[0].json).toEqual(requestWith(email, card));
  return response.headers.get("x-sallyport-unscanned");
}

const schemaWith = (email, card) => ({
  type: "object",
  properties: { password: { type: "string" }, [email]: { type: "integer", maximum: Number(CARD), enum: [card] } },
  required: ["password", email],
});

describe("every place for text is scanned, and nothing else changes", () => {
  test("Responses", async () => {
    const request = (email, card) => ({
      model: "mock",
      instructions: email,
      prompt: {
        id: "pmpt_1",
        variables: { to: email, logo: { type: "input_image", image_url: `data:image/png;base64,${PNG}` } },
      },
      tools: [
        {
          type: "namespace",
          name: "crm",
          description: email,
          tools: [{ type: "function", name: "pay", parameters: schemaWith(email, card) }],
        },
        { type: "mcp", server_label: "git", authorization: githubToken, server_description: email },
      ],
      text: { format: { type: "json_schema", name: "out", schema: { description: email } } },
      input: [
        { role: "developer", content: email },
        {
          role: "user",
          content: [
            { type: "input_text", text: email },
            { type: "input_image", image_url: `https://img.example/a.png?for=${email}` },
            { type: "input_file", filename: email, file_data: `data:text/csv;base64,${btoa(email)}` },
            { type: "input_file", file_data: btoa("%PDF-1.7") },
          ],
        },
        {
          type: "reasoning",
          id: "rs_1",
          summary: [{ type: "summary_text", text: email }],
          encrypted_content: githubToken,
        },
        {
          type: "message",
          role: "assistant",
          content: [{ type: "output_text", text: email, annotations: [{ title: email }] }],
        },
        { type: "function_call", call_id: "a", name: "pay", arguments: JSON.stringify({ card }) },
        { type: "function_call_output", call_id: "a", output: [{ type: "input_text", text: email }] },
        { type: "custom_tool_call", call_id: "b", name: "note", input: email },
        { type: "shell_call", call_id: "c", action: { commands: [`echo ${email}`] } },
        { type: "shell_call_output", call_id: "c", output: [{ stdout: email, stderr: "", outcome: { type: "exit" } }] },
        { type: "apply_patch_call", call_id: "d", operation: { type: "create_file", path: "a", diff: `+ ${email}` } },
        { type: "mcp_call", id: "e", name: "find", arguments: JSON.stringify({ email }), output: email },
        { type: "item_reference", id: "msg_9" },
        { type: "new_item", nested: { deep: [email] } },
      ],
      metadata: { who: email },
    });
    expect(await expectOnlyMasked("/v1/responses", request)).toBe("images=2, pdfs=1");
  });

  test("Messages", async () => {
    const request = (email, card) => ({
      model: "mock",
      system: [{ type: "text", text: email, cache_control }],
      tools: [
        {
          name: "pay",
          description: email,
          input_schema: schemaWith(email, card),
          input_examples: [{ email }],
          cache_control,
        },
      ],
      messages: [
        {
          role: "user",
          new_field: email,
          content: [
            { type: "image", source: { type: "base64", media_type: "image/png", data: PNG } },
            {
              type: "document",
              title: email,
              context: email,
              source: { type: "text", media_type: "text/plain", data: email },
            },
            { type: "document", source: { type: "base64", media_type: "text/plain", data: btoa(email) } },
            { type: "document", source: { type: "base64", media_type: "application/pdf", data: PNG } },
            { type: "document", source: { type: "content", content: [{ type: "text", text: email }] } },
            { type: "search_result", source: email, title: email, content: [{ type: "text", text: email }] },
          ],
        },
        {
          role: "assistant",
          content: [
            { type: "thinking", thinking: "Perhaps omar@example.org", signature: githubToken },
            { type: "thinking", thinking: email, signature: "" },
            { type: "redacted_thinking", data: githubToken },
            {
              type: "web_search_tool_result",
              tool_use_id: "s",
              content: [{ type: "web_search_result", title: email, encrypted_content: githubToken }],
            },
            {
              type: "text",
              text: email,
              citations: [{ type: "web_search_result_location", cited_text: email, encrypted_index: githubToken }],
            },
            { type: "tool_use", id: "a", name: "pay", input: { card } },
          ],
        },
        {
          role: "user",
          content: [{ type: "tool_result", tool_use_id: "a", content: [{ type: "text", text: email }], cache_control }],
        },
        { role: "system", content: [{ type: "new_block", nested: [email] }] },
      ],
      metadata: { user_id: email },
      stop_sequences: [email],
    });
    expect(await expectOnlyMasked("/v1/messages", request)).toBe("images=1, pdfs=1");
  });

  test("a presigned link keeps its signature, but not an address", async () => {
    const link = (name) =>
      `https://files.example/${name}/a.png?X-Amz-Credential=${"AKIA"}QX7ZL4M2NB6VR3TJ&X-Amz-Signature=${githubToken}`;
    const { model, talk } = await openGateway();
    await talk().say([link("plain"), link(EMAIL)].map((url) => ({ type: "image_url", image_url: { url } })));
    const urls = model.log[0].json.messages[0].content.map(({ image_url }) => shortened(image_url.url));
    expect(urls).toEqual([link("plain"), "https://files.example/[EMAIL]/a.png?&"]);
  });
});

test.each([
  ["Chat Completions", { type: "input_audio", input_audio: { data: PNG, format: "wav" } }, "audio"],
  ["Responses", { type: "input_file", file_id: "file_1" }, "files"],
  ["Messages", { type: "image", source: { type: "url", url: "https://img.example/a.png" } }, "images"],
])("in %s, the policy can refuse what cannot be scanned", async (format, part, kind) => {
  const { model, talk } = await openGateway({ unscanned: { [kind]: "refuse" } });
  await expect(talk({ format }).say([part])).rejects.toThrow(`unscanned.${kind}`);
  expect(model.sockets).toEqual([]);
});

describe("beside the conversation", () => {
  test("token counts and embeddings are asked for redacted text", async () => {
    const { model, talk, post } = await openGateway();
    const [openai, anthropic] = [talk().client, talk({ format: "Messages" }).client];
    const messages = [{ role: "user", content: EMAIL }];
    model.respond = replying({ input_tokens: 9, data: [{ embedding: [0.4155550132] }] });
    expect((await anthropic.beta.messages.countTokens({ model: "mock", messages })).input_tokens).toBe(9);
    expect((await openai.responses.inputTokens.count({ model: "mock", input: EMAIL })).input_tokens).toBe(9);
    const { data } = await openai.embeddings.create({ model: "mock", input: [EMAIL], encoding_format: "float" });
    expect(data).toEqual([{ embedding: [0.4155550132] }]);
    expect(model.log.map(({ url, body }) => [url, /\[EMAIL_/.test(body)])).toEqual([
      ["/v1/messages/count_tokens", true],
      ["/v1/responses/input_tokens", true],
      ["/v1/embeddings", true],
    ]);
    await post(`/v1/embeddings?note=${EMAIL}&beta=true`, { input: "hi" });
    expect(model.log[3].url).toBe("/v1/embeddings?beta=true");
  });

  test("models are the upstream's, or the routes where there are any", async () => {
    const plain = await openGateway();
    plain.model.respond = replying({ data: [{ id: "gpt" }] });
    expect((await plain.talk().client.models.list()).data).toEqual([{ id: "gpt" }]);
    const routed = await openGateway({
      upstreams: { a: { url: plain.model.url } },
      routes: { support: { primary: "a/m" } },
    });
    for (const [format, shape] of [
      ["Responses", { object: "model" }],
      ["Messages", { type: "model" }],
    ]) {
      const { models } = routed.talk({ format }).client;
      expect((await models.list()).data).toMatchObject([{ id: "support", ...shape }]);
      expect((await models.retrieve("support")).id).toBe("support");
    }
    expect(plain.model.log).toHaveLength(1);
  });

  test.each([
    ["/v1/embeddings", { input: [[1, 2]] }, 400, /Token ids/],
    ["/v1/responses", { input: "hi", background: true }, 400, /background/],
    ["/v1/responses", { input: "hi", conversation: "conv_1" }, 400, /conversation/],
    ["/v1/messages", { messages: [], thread: { type: "create" } }, 400, /thread/],
    ["/v1/messages/batches", { requests: [] }, 404, /"type":"not_found_error"/],
    ["/v1/files", {}, 404, /sallyport_unguarded_path/],
  ])("%s with %j is refused, and not forwarded", async (path, body, status, message) => {
    const { model, post } = await openGateway();
    const response = await post(path, body);
    expect([response.status, await response.text(), model.sockets]).toEqual([
      status,
      expect.stringMatching(message),
      [],
    ]);
  });
});

describe.each(bothWays)("streamed: $streamed", ({ streamed }) => {
  test("signed thinking goes back and forth untouched, and unsigned thinking is guarded", async () => {
    const { model, talk } = await openGateway();
    const thought = (request, signature) => ({
      type: "thinking",
      thinking: `I write to ${placeholderIn(request)} now`,
      signature,
    });
    model.respond = saying((request) => ({ text: "Done", blocks: [thought(request, "sig"), thought(request, "")] }));
    const chat = talk({ format: "Messages", streamed });
    const { reply } = await chat.say(EMAIL);
    expect(reply.content.slice(0, 2)).toEqual([
      thought(model.log[0].json, "sig"),
      { type: "thinking", thinking: `I write to ${EMAIL} now`, signature: "" },
    ]);
    await chat.say("thanks");
    expect(model.log[1].json.messages[1].content.slice(0, 2)).toEqual(
      ["sig", ""].map((each) => thought(model.log[0].json, each)),
    );
  });

  test("a banned phrase in signed thinking blocks the reply", async () => {
    const { model, talk } = await openGateway({ scanners: { banSubstrings: { values: ["falcon"] } } });
    model.respond = saying({
      text: "Done",
      blocks: [{ type: "thinking", thinking: "On the falcon, then", signature: "s" }],
    });
    const chat = talk({ format: "Messages", streamed });
    expect((await chat.say("hi")).stop).toBe("blocked");
    expect(chat.received).not.toMatch(/fal|con,/);
  });

  test("Chat Completions guards reasoning details unless they are signed, and shifts annotations", async () => {
    const { model, talk } = await openGateway();
    model.respond = (request, response) => {
      const content = `${placeholderIn(request)} wrote this`;
      const details = [
        { type: "reasoning.text", index: 0, text: `Key ${githubToken}` },
        { type: "reasoning.text", index: 1, text: content, signature: "s" },
      ];
      const annotations = [
        { type: "url_citation", url_citation: { start_index: content.length - 4, end_index: content.length } },
      ];
      if (!streamed)
        return replying({ choices: [{ message: { content, reasoning_details: details, annotations } }] })(
          request,
          response,
        );
      const pieces = details.flatMap(({ text, signature, ...rest }) => [
        ...chunked(text, 4).map((piece) => ({ ...rest, text: piece })),
        { ...rest, signature },
      ]);
      const deltas = [
        { role: "assistant" },
        ...pieces.map((piece) => ({ reasoning_details: [piece] })),
        { content },
        { annotations },
      ];
      writeEvents(response, [
        ...deltas.map((delta) => chunkOf({ delta })),
        chunkOf({ delta: {}, finish_reason: "stop" }),
      ]);
      response.end();
    };
    const [{ message }] = (await talk({ streamed }).say(EMAIL)).reply.choices;
    expect(message.reasoning_details.map(({ text }) => shortened(text))).toEqual([
      "Key [SECRET]",
      "[EMAIL] wrote this",
    ]);
    const { start_index, end_index } = message.annotations[0].url_citation;
    expect(message.content.slice(start_index, end_index)).toBe("this");
  });

  test("Responses restores what it repeats, shifts annotations, and drops log probabilities of masked text", async () => {
    const { model, talk } = await openGateway();
    model.respond = saying((request) => {
      const text = `${placeholderIn(request)} ${githubToken} wrote this`;
      const annotations = [
        { type: "url_citation", title: placeholderIn(request), start_index: text.length - 4, end_index: text.length },
      ];
      const items = [
        { type: "reasoning", id: "rs_1", summary: [{ type: "summary_text", text }], encrypted_content: "sealed" },
      ];
      return { text, annotations, items, logprobs: [{ token: githubToken }] };
    });
    const chat = talk({ format: "Responses", streamed, instructions: `Help ${EMAIL}`, metadata: { who: EMAIL } });
    const { reply, text } = await chat.say("hi");
    expect(reply).toMatchObject({ instructions: `Help ${EMAIL}`, metadata: { who: EMAIL } });
    expect(reply.output[0]).toMatchObject({ summary: [{ text }], encrypted_content: "sealed" });
    const [{ start_index, end_index, title }] = reply.output[1].content[0].annotations;
    expect([text.slice(start_index, end_index), title]).toEqual(["this", EMAIL]);
    expect(chat.received).not.toMatch(new RegExp(`${githubToken}|EMAIL_`));
    const numbers = [...chat.received.matchAll(/"sequence_number":(\d+)/g)].map(([, number]) => Number(number));
    expect(numbers).toEqual([...numbers.keys()]);
  });

  test("Responses inspects built-in, custom and unknown calls, but not those that the provider ran", async () => {
    const { model, talk, reports } = await openGateway();
    const itemsWith = (email) => [
      { type: "shell_call", id: "1", call_id: "a", action: { commands: [`echo ${email}`] } },
      { type: "custom_tool_call", id: "2", call_id: "b", name: "note", input: `to ${email}` },
      { type: "web_search_call", id: "3", action: { query: email } },
      { type: "apply_patch_call", id: "4", call_id: "c", operation: { type: "delete_file", path: "zqz" } },
      { type: "robot_call", id: "5", call_id: "d", motion: "zqz" },
    ];
    model.respond = saying((request) => ({ items: itemsWith(placeholderIn(request)) }));
    const chat = talk({ format: "Responses", streamed });
    const { reply } = await chat.say(EMAIL, { tools: [{ type: "shell" }, { type: "custom", name: "note" }] });
    expect(reply.output).toMatchObject([...itemsWith(EMAIL).slice(0, 3), { type: "message" }, { type: "message" }]);
    expect(chat.received).not.toContain("zqz");
    expect(reports[0].decisions.map(({ action }) => action)).toEqual(["allow", "allow", "deny", "deny"]);
  });

  test("Messages takes a toolset's members as declared, and restores a call that the provider ran", async () => {
    const { model, talk } = await openGateway();
    const blocksWith = (email) => [
      { type: "server_tool_use", id: "s", name: "web_search", input: { query: email } },
      { type: "tool_use", id: "a", name: "screenshot", toolset_name: "computer", input: {} },
      { type: "tool_use", id: "b", name: "navigate", toolset_name: "browser", input: {} },
    ];
    model.respond = saying((request) => ({ blocks: blocksWith(placeholderIn(request)) }));
    const { reply } = await talk({ format: "Messages", streamed }).say(EMAIL, {
      tools: [{ type: "computer_toolset_20260801" }],
    });
    expect(reply.content).toMatchObject([...blocksWith(EMAIL).slice(0, 2), { type: "text" }]);
  });

  describe("previous_response_id", () => {
    const tools = [{ name: "drop_table", schema: { type: "object" } }];
    const next = (talk, { reply }, input, settings) =>
      talk({ format: "Responses", streamed, tools, previous_response_id: reply.id, ...settings }).send(input);
    const user = (content) => [{ role: "user", content }];

    test("keeps the vault, encrypted, for the same caller only, until it expires", async () => {
      let now = 0;
      const memory = new MemoryStore({ now: () => now });
      const stored = [];
      const update = (keys, change) =>
        memory.update(keys, (records, time) => {
          const result = change(records, time);
          stored.push(...keys.map((key, index) => key?.kind === "vault" && records[index].value).filter(Boolean));
          return result;
        });
      const { model, talk } = await openGateway(
        { gateway: { historySeconds: 60 } },
        { guardOptions: { store: { update } } },
      );
      const first = await talk({ format: "Responses", streamed }).say("Call 4155550132");
      model.respond = saying({ text: placeholderIn(model.log[0].json, "PHONE") });
      const second = await next(talk, first, user("So 4155550132?"));
      expect([second.text, (await next(talk, second, user("Again"))).text]).toEqual(["4155550132", "4155550132"]);
      expect(model.log[1].body).not.toContain("4155550132");
      expect(stored.length).toBeGreaterThan(2);
      expect(stored.map((value) => value + Buffer.from(value, "base64")).join()).not.toMatch(/4155550132|PHONE/);

      const notFound = { status: 400, code: "sallyport_previous_response_not_found" };
      await expect(next(talk, second, user("Who?"), { apiKey: "another" })).rejects.toMatchObject(notFound);
      now = 61_000;
      await expect(next(talk, second, user("Who?"))).rejects.toMatchObject(notFound);
      expect(model.log).toHaveLength(3);
    });

    test("counts loops across responses, and answers a refused call for the provider", async () => {
      const { model, talk } = await openGateway();
      let count = 0;
      model.respond = saying(() => ({ calls: [{ id: `call_${count++}`, name: "drop_table", input: {} }] }));
      let turn = await talk({ format: "Responses", streamed, tools }).say("Go");
      while (turn.calls.length > 0 && count < 9)
        turn = await next(talk, turn, [FORMATS.Responses.result(turn.calls[0].id, "busy")]);
      expect(count).toBe(4);
      await next(talk, turn, user("Why?"));
      expect(model.log[4].json.input).toEqual([FORMATS.Responses.result("call_3", turn.text), ...user("Why?")]);
    });
  });
});

test.each([
  ["/responses", openaiResponses(), { input: EMAIL }],
  ["/messages", anthropicMessages(), { messages: [{ role: "user", content: EMAIL }] }],
])("%s is also middleware", async (url, protocol, request) => {
  const { guard } = await openGateway();
  const replyTo = (params) => replyFor({ text: `Dear ${placeholderIn(params)}` }, params, { req: { url } });
  const model = wrapModel(
    { call: async (params) => replyTo(params).whole, stream: (params) => replyTo(params).events },
    [guardMiddleware(guard, protocol)],
  );
  expect(JSON.stringify(await model.call(request))).toContain(`Dear ${EMAIL}`);
  let text = "";
  for await (const { delta = "" } of await model.stream(request))
    text += typeof delta === "string" ? delta : (delta.text ?? "");
  expect(text).toBe(`Dear ${EMAIL}`);
});
