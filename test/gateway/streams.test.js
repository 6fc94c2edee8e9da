import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { shortened } from "../support/guard.js";
import { event } from "../support/model.js";
import { githubToken } from "../support/samples.js";
import { FORMATS } from "./support/clients.js";
import { replyFor, saying, writeEvents } from "./support/replies.js";
import { EMAIL, openGateway, openModel, placeholderIn } from "./support/rig.js";

/** Streams a turn up to and with the first event that holds `lastPiece`, and then leaves the rest to `then`. */
const cutAfter = (turn, lastPiece, then) => (request, response) => {
  const { events } = replyFor(turn, request, response);
  const cut = events.findIndex((each) => JSON.stringify(each).includes(lastPiece)) + 1;
  writeEvents(response, events.slice(0, cut));
  then?.(response, events.slice(cut));
};

const allClosed = (model) =>
  vi.waitFor(() => expect(model.sockets.filter(({ destroyed }) => !destroyed)).toEqual([]), 3000);

describe.each(Object.keys(FORMATS))("%s", (format) => {
  test("every cut of a reply gives the text of the whole reply", async () => {
    const { model, talk } = await openGateway({ scanners: { pii: { maskOutput: true } } });
    const textFor = (request) => `${placeholderIn(request)}, omar@example.org`;
    model.respond = saying((request) => ({ text: textFor(request) }));
    const whole = (await talk({ format }).say(EMAIL)).text;
    expect(shortened(whole)).toBe(`${EMAIL}, [EMAIL]`);
    const text = textFor(model.log[0].json);
    for (let cut = 0; cut <= text.length; cut++) {
      model.respond = saying({ text, pieces: [text.slice(0, cut), text.slice(cut)] });
      const chat = talk({ format, streamed: true });
      expect([(await chat.say(EMAIL)).text, chat.heard]).toEqual([whole, whole]);
      expect(chat.received).not.toContain("omar");
    }
    expect(model.sockets.length).toBeLessThan(5);
  });

  test("safe text arrives before the reply ends, and leaving cancels the upstream", async () => {
    const { model, url, reports } = await openGateway();
    model.respond = cutAfter({ text: "Good morning. Bye", pieces: ["Good morning. ", "Bye"] }, "Good");
    const abort = new AbortController();
    const client = FORMATS[format].connect(url, { apiKey: "k", fetchOptions: { signal: abort.signal } });
    const asked = FORMATS[format].ask(client, [{ role: "user", content: "hi" }], { model: "mock" }, (text) => {
      expect(text).toBe("Good morning. ");
      abort.abort();
    });
    await expect(asked).rejects.toThrow();
    expect(abort.signal.aborted).toBe(true);
    await allClosed(model);
    expect(reports[0].attempts).toMatchObject([{ outcome: "cancelled", usage: { outputTokens: 4 } }]);
  });

  const held = githubToken.slice(0, 20);
  const overloaded = { type: "error", error: { type: "overloaded_error", message: "overloaded" } };
  const failures = [
    ["dies", (response) => setTimeout(() => response.destroy(), 30), /broke off its stream/],
    ["just stops", (response) => response.socket.end("0\r\n\r\n"), /before the reply was finished/],
    ["stalls", () => {}, /silent for 0.2 seconds/],
    ["sends a broken event", (response) => response.write(event("{oops")), /not a JSON object/],
    [
      "nests an event too deeply",
      (response) => response.write(event(`{"x":${"[".repeat(9000)}${"]".repeat(9000)}}`)),
      /nested/,
    ],
    ["sends an error", (response) => response.socket.end(chunk(`event: error\n${event(overloaded)}`)), /overloaded/],
  ];
  const chunk = (text) => `${text.length.toString(16)}\r\n${text}\r\n0\r\n\r\n`;

  test.each(failures)(
    "an upstream that %s gives an error, releases nothing held and leaks no socket",
    async (_, fail, message) => {
      const model = await openModel();
      const { talk } = await openGateway({ upstreams: { only: { url: model.url, timeoutSeconds: 0.2 } } });
      model.respond = cutAfter({ text: `Here, ${held}`, pieces: ["Here, ", held] }, held, fail);
      const chat = talk({ format, streamed: true });
      await expect(chat.say("hi")).rejects.toThrow(message);
      expect(chat.received).toContain("Here, ");
      expect(chat.received).not.toContain(held.slice(0, 4));
      await allClosed(model);
    },
  );

  test("half of a tool call is not released", async () => {
    const { model, talk } = await openGateway();
    const calls = [{ id: "call_1", name: "note", input: '{"a":"zqzand more"}' }];
    model.respond = cutAfter({ calls }, "and", (response) => setTimeout(() => response.destroy(), 30));
    const chat = talk({ format, streamed: true, tools: [{ name: "note", schema: { type: "object" } }] });
    await expect(chat.say("hi")).rejects.toThrow(/broke off/);
    expect(chat.received).not.toMatch(/zqz|call_1/);
  });

  test.each(['{"path":"a', '{"path":"/etc/shadow","path":"a"}'])("the arguments %s are not run", async (input) => {
    const { model, talk } = await openGateway();
    model.respond = saying({ calls: [{ id: "call_1", name: "read", input }] });
    const turn = await talk({ format, streamed: true, tools: [{ name: "read", schema: { type: "object" } }] }).say(
      "hi",
    );
    expect(turn).toMatchObject({ calls: [], text: expect.stringContaining("unreadable-arguments") });
  });

  test("an upstream that stays open after its last event neither holds up the client nor keeps its socket", async () => {
    const { model, talk } = await openGateway();
    model.respond = (request, response) => writeEvents(response, replyFor({ text: "Done" }, request, response).events);
    expect((await talk({ format, streamed: true }).say("hi")).text).toBe("Done");
    await allClosed(model);
  });
});

const chatRequest = { model: "mock", stream: true, messages: [] };
const deltaEvent = (delta) => event({ choices: [{ index: 0, delta }] });

/** Writes the same event for as long as the gateway takes it. */
function flood(model, text) {
  const progress = { bytes: 0 };
  model.respond = (_, response) => {
    const write = () => {
      do progress.bytes += text.length;
      while (response.write(text));
    };
    response.on("drain", write);
    write();
  };
  return progress;
}

test("a client that does not read slows the upstream down", async () => {
  const { model, url } = await openGateway();
  const progress = flood(model, deltaEvent({ content: "word ".repeat(10_000) }));
  const request = httpRequest(`${url}/v1/chat/completions`, { method: "POST" }).end(JSON.stringify(chatRequest));
  await once(request, "response");
  for (let before = -1; progress.bytes !== before; await sleep(300)) before = progress.bytes;
  expect(progress.bytes).toBeLessThan(32e6);
  request.destroy();
  await allClosed(model);
});

test("calls stay apart when a server finishes the choice after each", async () => {
  const { model, talk } = await openGateway();
  const eventsFor = (id, request, response) =>
    replyFor({ calls: [{ id, name: "look", input: { id } }] }, request, response).events;
  model.respond = (...args) =>
    writeEvents(args[1], [...eventsFor("a", ...args).slice(0, -1), ...eventsFor("b", ...args)]);
  const { calls } = await talk({ streamed: true, tools: [{ name: "look", schema: { type: "object" } }] }).say("hi");
  expect(calls.map(({ input }) => input.id)).toEqual(["a", "b"]);
});

test("a tool call without end is cut off", async () => {
  const { model, post } = await openGateway();
  flood(model, deltaEvent({ tool_calls: [{ index: 0, function: { arguments: "x".repeat(1e6) } }] }));
  expect(await (await post("/v1/chat/completions", chatRequest)).text()).toContain("too long to hold");
  await allClosed(model);
});

test("an upstream that never answers is a time-out, and a client that leaves first cancels it", async () => {
  const model = await openModel();
  const { url, talk } = await openGateway({
    upstreams: { quick: { url: model.url, timeoutSeconds: 0.2 }, slow: { url: model.url } },
  });
  model.respond = () => {};
  await expect(talk({ model: "quick/mock" }).say("hi")).rejects.toMatchObject({ status: 504 });
  const request = httpRequest(`${url}/v1/chat/completions`, { method: "POST" }).on("error", () => {});
  model.respond = () => request.destroy();
  request.end(JSON.stringify({ model: "slow/mock", messages: [] }));
  await vi.waitFor(() => expect(model.log).toHaveLength(2));
  await allClosed(model);
});

test("too many open blocks are named as the cause", async () => {
  const { model, post } = await openGateway();
  const start = (_, index) => ({ type: "content_block_start", index, content_block: { type: "text", text: "" } });
  model.respond = (_, response) =>
    writeEvents(response, [{ type: "message_start", message: {} }, ...Array.from({ length: 1025 }, start)]);
  expect(await (await post("/v1/messages", { model: "mock", stream: true, messages: [] })).text()).toContain(
    "1024 blocks",
  );
});
