import { appendFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import OpenAI from "openai";
import { expect, onTestFinished, test, vi } from "vitest";
import { converse } from "../gateway/support/clients.js";
import { replyFor, writeEvents } from "../gateway/support/replies.js";
import { openModel } from "../gateway/support/rig.js";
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
    [["--host", "0.0.0.0"], /must have keys/],
    [["--prot", "1"], /Did you mean --port/],
  ]) {
    expect(run(["serve", ...args])).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  }
});

test("keys are made, take effect and are revoked without a restart, and a bad policy changes nothing", async () => {
  const model = await openModel();
  const { run, serve, folder } = workspace({ "sallyport.yaml": "# Ours\nkeys:\n" });
  const file = join(folder, "sallyport.yaml");
  const add = (name) => run(["keys", "add", name]).stdout.trim();
  const ann = add("ann");
  const { url, child } = await serve(model.url);
  let complaints = "";
  child.stderr.on("data", (text) => {
    complaints += text;
  });
  const ask = (apiKey) =>
    converse(url, { apiKey })
      .say("hi")
      .then(
        ({ text }) => text,
        ({ status }) => status,
      );
  const eventually = (check) => vi.waitFor(check, 5000);

  const bob = add("bob");
  await eventually(async () => expect(await ask(bob)).toBe("Fine"));
  expect(run(["keys", "add", "bob"])).toMatchObject({ status: 2, stdout: "" });
  expect(run(["keys", "remove", "ann"]).status).toBe(0);
  await eventually(async () => expect(await ask(ann)).toBe(401));
  expect(run(["keys", "list"]).stdout).toBe("bob\n");
  expect(readFileSync(file, "utf8")).toMatch(/^# Ours\nkeys:\n {2}bob:\n {4}hash: sha256:\w{64}\n$/);

  appendFileSync(file, "mode: of\n");
  child.kill("SIGHUP");
  await eventually(() => expect(complaints).toMatch(/old one still holds.\nsallyport.yaml:5: mode/));
  expect([await ask(bob), await ask("guess")]).toEqual(["Fine", 401]);
}, 30_000);

test("on SIGTERM a stream in progress finishes, and new requests are turned away", async () => {
  const model = await openModel();
  const { url, stop } = await workspace().serve(model.url);
  let stopped;
  model.respond = async (request, response) => {
    const [first, ...rest] = replyFor({ text: "All of it" }, request, response).events;
    writeEvents(response, [first]);
    stopped = stop();
    await vi.waitFor(() => expect(fetch(`${url}/healthz`)).rejects.toThrow(), 5000);
    writeEvents(response, rest);
    response.end();
  };
  expect((await converse(url, { format: "Messages", streamed: true }).say("hi")).text).toBe("All of it");
  expect(await stopped).toBe(0);
});
