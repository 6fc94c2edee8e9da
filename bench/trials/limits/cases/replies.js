import { once } from "node:events";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { nested, prose, serve, support, timed, times } from "../rig.js";

const CHAT = "/v1/chat/completions";
const WHOLE = /^200 whole$/;
const SPEED = 100;
/** The store and the log would take a fast clock for an outage. */
const STATELESS = { store: "memory", audit: "off" };
const request = (stream) => ({ model: "mock", stream, max_tokens: 1, messages: [], input: "Hello" });
const chunk = (delta, choice) => ({ choices: [{ index: 0, delta, ...choice }] });
const STOP = chunk({}, { finish_reason: "stop" });

async function whole(message, extra = "0") {
  const body = `{"extra":${extra},"choices":[${JSON.stringify({ index: 0, message, finish_reason: "stop" })}]}`;
  const respond = (_, response) => response.setHeader("content-type", "application/json").end(body);
  return (await serve({ respond })).outcome(CHAT, request(false));
}

/** A gateway whose model writes these events as fast as they are read, and is silent for each number among them. */
async function streaming(events, options) {
  const { writeEvents } = await support("gateway/support/replies.js");
  async function respond(_, response) {
    for (const each of events) {
      if (typeof each === "number") await sleep(each);
      else writeEvents(response, [each]);
      if (response.writableNeedDrain) await once(response, "drain");
    }
    response.end();
  }
  return serve({ respond, ...options });
}

const streamed = async (events, path = CHAT, options = {}) =>
  (await streaming(events, options)).outcome(path, request(true));
const piecesOf = (size, deltaOf) => Array(Math.round(size / 16_384)).fill(chunk(deltaOf(prose(16_384))));

export const cases = [
  {
    row: "A whole reply",
    limit: "128 MiB",
    far: 2,
    within: WHOLE,
    past: ["502", /^502 .*134217728/],
    attempt: (size) => whole({ role: "assistant", audio: { id: "a", data: "A".repeat(size) } }),
  },
  {
    row: "Opening brackets in a reply, an event or a call's arguments",
    of: "whole",
    limit: "2,000,000",
    far: 20,
    within: WHOLE,
    past: ["502", /^502 .*2000000 opening/],
    attempt: (size) => whole({ role: "assistant", content: "Hello" }, `[${"{},".repeat(size)}0]`),
  },
  {
    row: "Opening brackets in a reply, an event or a call's arguments",
    of: "event",
    limit: "2,000,000",
    far: 5,
    within: WHOLE,
    past: ["an error event", /error event.*2000000 opening/],
    attempt: (size) =>
      streamed([chunk({ content: "Hello " }), `{"choices":[],"extra":[${"{},".repeat(size)}0]}`, STOP]),
  },
  {
    row: "Opening brackets in a reply, an event or a call's arguments",
    of: "arguments",
    limit: "2,000,000",
    far: 5,
    within: /^inspected$/,
    past: ["the call is refused", /^refused unread$/],
    async attempt(size) {
      const piece = (fields) => chunk({ tool_calls: [{ index: 0, ...fields }] });
      const text = (text) => piece({ function: { arguments: text } });
      const opening = piece({ id: "a", type: "function", function: { name: "save", arguments: "[" } });
      const events = [opening, ...times(size / 1000, () => text("{},".repeat(1000))), text("0]"), STOP];
      const { open } = await streaming(events);
      const reply = await timed(async () => readText(await open(CHAT, request(true))));
      return /unreadable-arguments/.test(reply) ? "refused unread" : /was denied/.test(reply) ? "inspected" : reply;
    },
  },
  {
    row: "One stream event",
    limit: "32 MiB",
    far: 4,
    within: WHOLE,
    past: ["An error event", /error event.*33554432/],
    attempt: (size) => streamed([chunk({ content: "Hello " }), chunk({ content: prose(size) }), STOP]),
  },
  {
    row: "The text and tool calls of one reply",
    of: "whole",
    limit: "64 Mi characters",
    far: 1.9,
    within: WHOLE,
    past: ["502", /^502 .*too long/],
    attempt: (size) => whole({ role: "assistant", content: prose(Math.floor(size)) }),
  },
  {
    row: "The text and tool calls of one reply",
    of: "streamed",
    limit: "64 Mi characters; streamed text counts twice",
    scale: 0.5,
    within: WHOLE,
    past: ["an error event", /error event.*too long/],
    attempt: (size) => streamed([...piecesOf(size, (content) => ({ content })), STOP]),
  },
  {
    row: "Choices, or blocks or texts open at once, in a stream",
    of: "choices",
    limit: "128",
    within: WHOLE,
    past: ["An error event", /error event.*128 choices/],
    attempt: (size) =>
      streamed([
        ...times(size, (index) => chunk({ content: "Hello" }, { index })),
        ...times(size, (index) => chunk({}, { index, finish_reason: "stop" })),
      ]),
  },
  {
    row: "Choices, or blocks or texts open at once, in a stream",
    of: "blocks",
    limit: "1,024",
    within: WHOLE,
    past: ["An error event", /error event.*1024 blocks/],
    attempt(size) {
      const content_block = { type: "text", text: "" };
      const events = [
        { type: "message_start", message: { content: [] } },
        ...times(size, (index) => ({ type: "content_block_start", index, content_block })),
        ...times(size, (index) => ({ type: "content_block_stop", index })),
        { type: "message_delta", delta: { stop_reason: "end_turn" } },
        { type: "message_stop" },
      ];
      return streamed(events, "/v1/messages");
    },
  },
  {
    row: "Choices, or blocks or texts open at once, in a stream",
    of: "texts",
    limit: "1,024",
    within: WHOLE,
    past: ["An error event", /error event.*1024 texts/],
    attempt(size) {
      const delta = { type: "response.output_text.delta", item_id: "a", output_index: 0, delta: "Hello" };
      const events = [
        { type: "response.created", response: { id: "resp_1", output: [] } },
        ...times(size, (content_index) => ({ ...delta, content_index })),
        { type: "response.completed", response: { id: "resp_1", status: "completed", output: [] } },
      ];
      return streamed(events, "/v1/responses");
    },
  },
  {
    row: "Nesting of a request or a reply",
    of: "reply",
    limit: "128 levels",
    far: 400_000,
    within: WHOLE,
    past: ["502 for a reply", /^502 .*(?:nested|2000000 opening)/],
    attempt: (size) => whole({ role: "assistant", content: "Hello" }, nested(size - 1)),
  },
  ...[
    ["before the reply", [], ["504", /^504 .*silent/]],
    ["in a stream", [chunk({ content: "Good morning " })], ["an error event", /error event.*silent/]],
  ].map(([of, before, past]) => ({
    row: "Silence from an upstream",
    of,
    limit: "10 minutes",
    within: WHOLE,
    past,
    attempt: (ms) =>
      streamed([...before, ms / SPEED, chunk({ content: "Hello" }), STOP], CHAT, { speed: SPEED, policy: STATELESS }),
  })),
  {
    row: "A client that reads nothing of a stream",
    limit: "2 minutes",
    far: 2,
    within: /^read to the end$/,
    past: ["Disconnected", /^disconnected$/],
    async attempt(ms) {
      const speed = 30;
      const events = [...piecesOf(24e6, (content) => ({ content })), STOP];
      const response = await (await streaming(events, { speed, policy: STATELESS })).open(CHAT, request(true));
      await sleep(ms / speed);
      const text = await readText(response).catch(() => "");
      return text.endsWith("[DONE]\n\n") ? "read to the end" : "disconnected";
    },
  },
];
