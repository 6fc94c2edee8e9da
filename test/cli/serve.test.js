import { statSync } from "node:fs";
import { join } from "node:path";
import OpenAI from "openai";
import { expect, onTestFinished, test } from "vitest";
import { workspace } from "../support/cli.js";
import { shortened } from "../support/guard.js";
import { startModel } from "../support/model.js";
import { githubToken, password } from "../support/samples.js";

test("a chat round-trips, and its history is byte-identical on every turn and after a restart", async () => {
  const model = await startModel();
  onTestFinished(model.close);
  const { serve, folder } = workspace();
  const messages = [{ role: "system", content: `Deploy with ${githubToken}` }];
  const turns = [
    "I am ida@example.org, call 4155550132.",
    `My password is ${password}`,
    "So 4155550132?",
    "Pay with 4242 4242 4242 4242",
  ];

  let gateway = await serve(model.url);
  expect(gateway.greeting).toContain(`curl ${gateway.url}/v1/chat/completions`);
  expect((await fetch(`${gateway.url}/healthz`)).status).toBe(200);
  for (const [index, content] of turns.entries()) {
    if (index === 2) {
      expect(await gateway.stop()).toBe(0);
      gateway = await serve(model.url);
    }
    messages.push({ role: "user", content });
    const { completions } = new OpenAI({ baseURL: `${gateway.url}/v1`, apiKey: "key" }).chat;
    const params = { model: "mock", messages };
    const { choices } = await (index % 2
      ? completions.create(params)
      : completions.stream(params).finalChatCompletion());
    expect(shortened(choices[0].message.content)).toBe(`You said: ${content.replace(password, "[SECRET]")}`);
    messages.push({ role: "assistant", content: choices[0].message.content });
  }

  const histories = model.log.map(({ body }) => body.slice(0, body.lastIndexOf("]")));
  for (const [turn, history] of histories.entries()) {
    for (const value of [githubToken, password, "ida@", "4155550132", "4242 "]) expect(history).not.toContain(value);
    if (turn === 0) continue;
    const reply = { role: "assistant", content: `You said: ${model.log[turn - 1].json.messages.at(-1).content}` };
    const expected = `${histories[turn - 1]},${JSON.stringify(reply)}`;
    expect(history.slice(0, expected.length)).toBe(expected);
  }
  expect(statSync(join(folder, "state", "key")).mode & 0o777).toBe(0o600);
});

test("a port in use, or a bad flag, is explained", async () => {
  const model = await startModel();
  onTestFinished(model.close);
  const { run } = workspace();
  for (const [args, message] of [
    [["--upstream", model.url, "--port", new URL(model.url).port], /in use/],
    [["--port", "http"], /--port must be a number/],
    [["--upstream", "localhost:11434"], /must be a base URL/],
    [["--prot", "1"], /Did you mean --port/],
  ]) {
    expect(run(["serve", ...args])).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  }
});
