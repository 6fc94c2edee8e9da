import { expect, test } from "vitest";
import { chatCompletions, guardMiddleware, plainText, wrapModel } from "../../src/index.ts";
import { chunked, guard, guardWith, shortened } from "../support/guard.js";

function echoModel(log = []) {
  return {
    async call(prompt) {
      log.push(prompt);
      return prompt;
    },
    async *stream(prompt) {
      for (const chunk of chunked(prompt, 5)) {
        log.push(chunk);
        yield chunk;
      }
    },
  };
}

const tracing = (id, log) => ({
  id,
  rewrite: (prompt) => `${prompt} ${id}`,
  async wrapCall(next, prompt) {
    log.push(`enter ${id}`);
    return `${await next(prompt)} <${id}`;
  },
});

test("rewrites run in list order, and wrappers nest with the first outermost", async () => {
  const log = [];
  const reply = await wrapModel(echoModel(log), [tracing("a", log), { id: "idle" }, tracing("b", log)]).call("go");
  expect(log).toEqual(["enter a", "enter b", "go a b"]);
  expect(reply).toBe("go a b <b <a");
});

test("the first error ends the call", async () => {
  const log = [];
  const banning = guardMiddleware(guardWith({ scanners: { banSubstrings: { values: ["falcon"] } } }), plainText);
  const model = wrapModel(echoModel(log), [banning, tracing("a", log)]);
  await expect(model.call("falcon")).rejects.toMatchObject({ code: "BLOCKED" });
  await expect(model.stream("falcon")).rejects.toMatchObject({ code: "BLOCKED" });
  expect(log).toEqual([]);
});

test("the guard wraps any function, and streams stay incremental", async () => {
  const prompt = "Thanks, we wrote to ida@example.org and tell her that it is ready";
  const log = [];
  const model = wrapModel(echoModel(log), [guardMiddleware(guard, plainText)]);
  expect(await model.call(prompt)).toBe(prompt);
  expect(shortened(log.pop())).toBe(prompt.replace("ida@example.org", "[EMAIL]"));
  const received = [];
  for await (const text of await model.stream(prompt)) received.push([text, log.length]);
  expect(received.map(([text]) => text).join("")).toBe(prompt);
  expect(received[0]).toEqual(["Thanks, ", 2]);
});

test("calls share a run only when given one", async () => {
  const model = wrapModel(echoModel(), [guardMiddleware(guard, plainText)]);
  const run = guard.run();
  const { text: placeholder } = await run.input("ida@example.org");
  const context = {};
  await model.call("ida@example.org", context);
  expect(await model.call(placeholder, context)).toBe(placeholder);
  expect(await model.call(placeholder, { run })).toBe("ida@example.org");
});

test("the caller's own request is not changed", async () => {
  const request = { messages: [{ role: "user", content: [{ type: "text", text: "ida@example.org" }] }] };
  const before = structuredClone(request);
  const guarded = await chatCompletions().guardRequest(guard.run(), request);
  expect(shortened(guarded.messages[0].content[0].text)).toBe("[EMAIL]");
  expect(request).toEqual(before);
});
