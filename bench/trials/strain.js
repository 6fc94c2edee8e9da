import { once } from "node:events";
import { createServer, request as httpRequest } from "node:http";
import { text as readText } from "node:stream/consumers";
import { chunkOf, event } from "../../test/support/model.js";
import { median, printTable } from "../measure.js";
import { samplesOf, TEXTS } from "../texts.js";
import { AWKWARD_REQUESTS, chat, filled, inspecting, user } from "./awkward-requests.js";
import { withGateway } from "./rig.js";

const STREAMS = 1000;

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
  // With a confidential upstream, each history is also searched for marks.
  const local = { url: `${model.origin}/v1`, tier: "confidential" };
  await withGateway({ ...policy, upstreams: { ...policy.upstreams, local } }, awkwardRequests);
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
  for (const request of [
    inspecting("bash", { command: "python -c 'open(1)'; node -e 'f(1)'" }),
    { body: chat(user("ida@example.org")) },
  ])
    await timed(url, request);
  const rows = [];
  for (const [name, make] of Object.entries(AWKWARD_REQUESTS)) {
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
