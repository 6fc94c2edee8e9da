import { once } from "node:events";
import { createServer, request as httpRequest } from "node:http";
import { text as readText } from "node:stream/consumers";
import { chunkOf, event } from "../../test/support/model.js";
import { median, printTable } from "../measure.js";
import { samplesOf, TEXTS } from "../texts.js";
import { withGateway } from "./rig.js";

const MB = 1024 * 1024;
const STREAMS = 1000;
const user = (content) => ({ role: "user", content });
const chat = (...messages) => JSON.stringify({ model: "mock", messages });
const filled = (length, text) => "".padEnd(length, text);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const nested = (depth) => `{"model":"mock","messages":[],"extra":${"[".repeat(depth)}${"]".repeat(depth)}}`;
const inspecting = (tool, input) => ({ path: "/sallyport/v1/inspect", body: JSON.stringify({ tool, input }) });

/** Each limit of a request, just under and far over, and the most awkward requests that are within them. */
const CASES = {
  "4 MiB of prose": () => chat(user(filled(4 * MB, TEXTS.prose()))),
  "31 MiB of prose": () => chat(user(filled(31 * MB, TEXTS.prose()))),
  "200 MiB": () => chat(user(filled(200 * MB, "a "))),
  "4 MiB of digits": () => chat(user(filled(4 * MB, "12 "))),
  "33,000 messages": () => chat(...times(33_000, (index) => user(`Message ${index}`))),
  "3,000,000 empty lists": () => `{"model":"mock","messages":[],"extra":[${"[],".repeat(3_000_000)}[]]}`,
  "99,000 addresses": () => chat(user(times(99_000, (index) => `u${index}@example.org`).join(" "))),
  "1,000,000 addresses": () => chat(user(times(1_000_000, (index) => `u${index}@example.org`).join(" "))),
  "127 levels": () => nested(126),
  "1,000,000 levels": () => nested(1_000_000),
  "A call of 16 MiB": () => inspecting("write_file", { path: "a.txt", content: filled(16 * MB, TEXTS.prose()) }),
  "A call that sends 4 MiB": () => inspecting("send_email", { body: filled(4 * MB, TEXTS.prose()) }),
  "A call of 90,000 values": () => inspecting("save", times(90_000, String)),
  "A call of 3,000,000 values": () =>
    inspecting(
      "save",
      times(3_000_000, () => 0),
    ),
  "9,900 commands": () => inspecting("bash", { command: "cat a/b.txt;".repeat(9900) }),
  "1,000,000 commands": () => inspecting("bash", { command: "ls;".repeat(1_000_000) }),
  "60 KiB of Python": () => inspecting("python", { code: "total = open(a) + 1\n".repeat(3000) }),
  "10 MiB of Python": () => inspecting("python", { code: filled(10 * MB, "a = 1\n") }),
};

/** A model that answers at once, and keeps each stream open until it is told to end them. */
async function startModel() {
  const streams = [];
  const reply = JSON.stringify({
    choices: [{ index: 0, message: { role: "assistant", content: "Done" }, finish_reason: "stop" }],
  });
  const server = createServer((request, response) =>
    request.resume().on("end", () => {
      if (request.headers.accept !== "text/event-stream")
        return response.setHeader("content-type", "application/json").end(reply);
      streams.push(response.setHeader("content-type", "text/event-stream"));
      return response.write(event(chunkOf({ delta: { content: "Good morning. Write to " } })));
    }),
  );
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 2 * STREAMS }), "listening");
  return { server, streams, origin: `http://127.0.0.1:${server.address().port}` };
}

async function post(origin, { path = "/v1/chat/completions", body, headers }) {
  const request = httpRequest(origin + path, { method: "POST", headers }).on("error", () => {});
  const [response] = await once(request.end(body), "response");
  return response;
}

async function timed(origin, request) {
  const start = performance.now();
  const response = await post(origin, request);
  const text = await readText(response);
  return {
    ms: performance.now() - start,
    outcome: `${response.statusCode} ${/"(?:rule|code)":"([\w-]+)"/.exec(text)?.[1] ?? ""}`,
  };
}

export async function strain() {
  const model = await startModel();
  const policy = { upstreams: { mock: { url: `${model.origin}/v1` } }, routes: { mock: { primary: "mock/mock" } } };
  await withGateway(policy, (url) => longConversations(url, model.origin));
  await withGateway(policy, (url, probe) => openStreams(url, probe, model.streams));
  await withGateway(policy, awkwardRequests);
  model.server.close().closeAllConnections();
}

async function longConversations(url, direct) {
  const rows = [];
  for (const name of ["prose", "prose with findings", "code"]) {
    const text = filled(400_000, TEXTS[name]());
    const history = samplesOf(text, 4000).map((content, index) => ({
      role: index % 2 ? "assistant" : "user",
      content,
    }));
    const added = [];
    for (let turn = 0; turn < 150; turn++) {
      const body = Buffer.from(chat(...history, user(`Turn ${turn}`)));
      added.push((await timed(url, { body })).ms - (await timed(direct, { body })).ms);
    }
    rows.push([name, median(added.slice(50)).toFixed(1)]);
  }
  printTable("A conversation of 400 KB, sent again each turn", ["Text", "ms added"], rows);
}

async function openStreams(url, probe, streams) {
  const content = (index) => `I am u${index}@example.org. ${TEXTS.prose().slice(0, 2000)}`;
  const responses = [];
  const before = await probe();
  for (let index = 0; index < STREAMS; index++) {
    const body = JSON.stringify({ model: "mock", stream: true, messages: [user(content(index))] });
    responses.push(await post(url, { body, headers: { accept: "text/event-stream" } }));
  }
  const during = await probe();
  for (const stream of streams) stream.end(event(chunkOf({ delta: {}, finish_reason: "stop" })) + event("[DONE]"));
  const whole = (await Promise.all(responses.map(readText))).filter((text) => text.includes("[DONE]"));
  printTable(
    "Open streams",
    ["Streams that ended whole", "Resident MB before", "With all open"],
    [[whole.length, before.rss, during.rss]],
  );
}

async function awkwardRequests(url, probe) {
  // Parsers load on first use, which is no fault of the request that comes first.
  for (const request of [inspecting("bash", { command: "python -c 'f(1)'" }), { body: chat(user("ida@example.org")) }])
    await timed(url, request);
  const rows = [];
  for (const [name, make] of Object.entries(CASES)) {
    const made = make();
    const request = typeof made === "string" ? { body: made } : made;
    await probe();
    const { ms, outcome } = await timed(url, request);
    const { stallMs, rss } = await probe();
    rows.push([name, outcome, Math.round(ms), stallMs, rss]);
  }
  printTable(
    "One large or awkward request",
    ["Request", "Answer", "ms", "Longest stall of others, ms", "Resident MB"],
    rows,
  );
}
