import { openAuditLog } from "sallyport/audit";
import { ADMIN, HOME, nested, prose, serve, skip, support, timed, times } from "../rig.js";

const CHAT = "/v1/chat/completions";
const WHOLE = /^200 whole$/;
const AS_ADMIN = { authorization: `Bearer ${ADMIN}` };
const chat = (content) => JSON.stringify({ model: "mock", messages: [{ role: "user", content }] });

async function saying(turn, policy) {
  return serve({ respond: (await support("gateway/support/replies.js")).saying(turn), policy });
}
const send = async (...request) => (await saying({ text: "Done" })).outcome(...request);

/** Opens a run, and tries it again after `meanwhile`. */
async function openRunAfter(meanwhile, speed) {
  const { json } = await serve({ speed });
  const scan = (fields) => json("/sallyport/v1/scan", { text: "Hello", ...fields });
  const { runToken } = await scan({ runId: "first" });
  await timed(() => meanwhile(scan));
  return (await scan({ runId: "first", runToken })).error?.message ?? "open";
}

export const cases = [
  {
    row: "A request",
    limit: "32 MiB",
    within: WHOLE,
    past: ["413", /^413 .*larger than/],
    attempt: (size) => send(CHAT, chat(prose(size))),
  },
  {
    row: "Values in the JSON of a request",
    limit: "100,000",
    test: [
      "test/fuzz/json-gauge.test.js",
      "a request with too many values is refused, and one just under the limit is not",
    ],
  },
  {
    row: "Nesting of a request or a reply",
    of: "request",
    limit: "128 levels",
    far: 10_000,
    within: WHOLE,
    past: ["400 for a request", /^400 .*128 levels/],
    attempt: (size) => send(CHAT, `{"model":"mock","messages":[],"extra":${nested(size - 1)}}`),
  },
  ...["run", "agent"].map((of) => ({
    row: "A run's or agent's name in a header",
    of,
    limit: "256 characters",
    within: WHOLE,
    past: ["400", /^400 .*256/],
    attempt: (size) => send(CHAT, chat("Hello"), { [`x-sallyport-${of}`]: "n".repeat(size) }),
  })),
  {
    row: "Calls remembered across `previous_response_id`",
    limit: "The last 32",
    far: 3,
    within: /denied.*repeat/,
    past: ["no longer count toward loops", /^allowed$/],
    async attempt(maxRepeats) {
      let count = 0;
      const turn = () => ({ calls: [{ id: `call_${++count}`, name: "poll", input: {} }] });
      const { json } = await saying(turn, { airlock: { velocity: { maxRepeats } } });
      const request = { model: "mock", input: "Go", tools: [{ type: "function", name: "poll" }] };
      return timed(async () => {
        while (count <= maxRepeats + 1) {
          const { id, output } = await json("/v1/responses", request);
          if (output[0].type !== "function_call") return output[0].content[0].text;
          request.previous_response_id = id;
          request.input = [{ type: "function_call_output", call_id: output[0].call_id, output: "busy" }];
        }
        return "allowed";
      });
    },
  },
  {
    row: "Open runs of the decision API",
    limit: "10,000",
    far: 3,
    within: /^open$/,
    past: ["The least recently used ends", /no such run/],
    attempt: (size) =>
      openRunAfter(async (scan) => {
        for (const runId of times(size - 1, String)) await scan({ runId });
      }),
  },
  {
    row: "Open runs of the decision API",
    limit: "1 hour",
    within: /^open$/,
    past: ["ends", /no such run/],
    attempt: (ms) => openRunAfter(() => skip(ms), 1),
  },
  {
    row: "Refusals recorded for callers with no key",
    limit: "100 a minute",
    test: ["test/team/operations.test.js", "callers with no key cannot fill the audit log, and are all counted"],
  },
  {
    row: "A playground request",
    limit: "1 MiB",
    within: WHOLE,
    past: ["413", /^413 .*larger than/],
    attempt: async (size) => (await serve()).outcome("/console/api/playground", { text: prose(size) }, AS_ADMIN),
  },
  {
    row: "A console query with several filters",
    limit: "100,000 events",
    far: 3,
    within: /^found$/,
    past: ["says where to go on", /^go on at \d+$/],
    async attempt(size) {
      const log = await openAuditLog(`sqlite:${HOME}/audit.db`);
      for (let index = 0; index < size; index++) {
        log.record({ time: Date.now(), type: "call", action: "allow", tool: index === 0 ? "first" : "later" });
        if (index % 2000 === 0) await log.flush();
      }
      await log.close();
      const { json } = await serve();
      const { entries, next } = await timed(() =>
        json("/console/api/events?type=call&tool=first", undefined, AS_ADMIN),
      );
      return entries.length > 0 ? "found" : `go on at ${next}`;
    },
  },
];
