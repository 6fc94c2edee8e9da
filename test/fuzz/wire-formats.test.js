import { describe, expect, test } from "vitest";
import { anthropicMessages, chatCompletions, openaiResponses, SallyportError } from "../../src/index.ts";
import { replyFor } from "../gateway/support/replies.js";
import { damages, fuzz } from "../support/fuzz.js";
import { guard } from "../support/guard.js";
import { githubToken } from "../support/samples.js";

const EMAIL = "ida@example.org";
const ARGUMENTS = JSON.stringify({ to: EMAIL });
const schema = { type: "object" };
const FORMATS = [
  {
    url: "/chat/completions",
    protocol: chatCompletions(),
    request: {
      tools: [{ type: "function", function: { name: "bash", parameters: schema } }],
      messages: [
        { role: "user", content: [{ type: "text", text: EMAIL }] },
        {
          role: "assistant",
          content: EMAIL,
          tool_calls: [{ id: "a", type: "function", function: { name: "bash", arguments: ARGUMENTS } }],
        },
        { role: "tool", tool_call_id: "a", content: EMAIL },
      ],
    },
  },
  {
    url: "/responses",
    protocol: openaiResponses(),
    request: {
      instructions: EMAIL,
      tools: [{ type: "function", name: "bash", parameters: schema }],
      input: [
        { role: "user", content: [{ type: "input_text", text: EMAIL }] },
        { type: "function_call", call_id: "a", name: "bash", arguments: ARGUMENTS },
        { type: "function_call_output", call_id: "a", output: EMAIL },
      ],
    },
  },
  {
    url: "/messages",
    protocol: anthropicMessages(),
    request: {
      system: [{ type: "text", text: EMAIL }],
      tools: [{ name: "bash", input_schema: schema }],
      messages: [
        { role: "assistant", content: [{ type: "tool_use", id: "a", name: "bash", input: { to: EMAIL } }] },
        {
          role: "user",
          content: [{ type: "tool_result", tool_use_id: "a", content: [{ type: "text", text: EMAIL }] }],
        },
      ],
    },
  },
];

const WIPE = "rm -rf ~";
const TURN = {
  text: `Key: ${githubToken} done`,
  pieces: ["Key: ", githubToken, " done"],
  calls: [
    { id: "a", name: "bash", input: { command: WIPE } },
    { id: "b", name: "bash", input: { command: "ls" } },
  ],
};

/** Any error but one of ours, which has a code and a cause, is a fault. */
function refused(error) {
  if (!(error instanceof SallyportError)) throw error;
}

const count = (value, text) => JSON.stringify(value).split(text).length - 1;

/** The arguments, or pieces of them, that a client would take for those of a call. */
function callsIn(value) {
  if (typeof value !== "object" || value === null) return [];
  const own = {
    function_call: value.arguments,
    tool_use: JSON.stringify(value.input),
    input_json_delta: value.partial_json,
    "response.function_call_arguments.delta": value.delta,
  }[value.type];
  return [own ?? value.function?.arguments ?? "", ...Object.values(value).flatMap(callsIn)];
}

describe.each(FORMATS)("$url", ({ url, protocol, request }) => {
  const { whole, events } = replyFor(TURN, request, { req: { url } });
  async function opened() {
    const run = guard.run();
    await protocol.guardRequest(run, request, guard.policy);
    return run;
  }

  test("a damaged request is masked or refused", () =>
    fuzz(1500, damages, async (damage) => {
      const damaged = damage(request);
      const guarded = await protocol.guardRequest(guard.run(), damaged, guard.policy).catch(refused);
      expect(count(guarded ?? "", EMAIL), JSON.stringify(damaged)).toBe(0);
    }));

  test("a damaged reply releases no secret and no denied call", () =>
    fuzz(1500, damages, async (damage) => {
      const damaged = damage(whole);
      const guarded = await protocol.guardReply(await opened(), damaged, request).catch(refused);
      expect(count(guarded ?? "", githubToken), JSON.stringify(damaged)).toBe(0);
      expect(callsIn(guarded).join(), JSON.stringify(damaged)).not.toContain(WIPE);
    }));

  async function assertSafe(damaged) {
    const released = [];
    const chunks = (async function* () {
      yield* damaged;
    })();
    try {
      for await (const event of protocol.guardStream(await opened(), chunks, request)) released.push(event);
    } catch (error) {
      refused(error);
    }
    expect(count(released, githubToken), JSON.stringify(released)).toBe(0);
    expect(callsIn(released).join(""), JSON.stringify(damaged)).not.toContain(JSON.stringify({ command: WIPE }));
  }

  // A client's parser gives only objects.
  test("a damaged stream releases no secret and no denied call", () =>
    fuzz(1500, damages, (damage) => assertSafe(damage(events).filter((event) => event?.constructor === Object))));

  test("nor does one in which any event has lost its type, or its block", async () => {
    for (const [index, event] of events.entries()) {
      for (const lost of [{ type: "other" }, { content_block: null }])
        await assertSafe(events.with(index, { ...event, ...lost }));
    }
  });
});
