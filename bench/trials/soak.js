import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { converse, SURFACES } from "../../test/gateway/support/clients.js";
import { failing, replyFor, saying, writeEvents } from "../../test/gateway/support/replies.js";
import { startModel } from "../../test/support/model.js";
import { printTable } from "../measure.js";
import { withGateway } from "./rig.js";

const CALLERS = ["a", "b", "c"].map((name) => ({ name, apiKey: name.repeat(40) }));
const WORKERS = 12;
const SAMPLES = 10;
const tools = [{ name: "look_up", schema: { type: "object" } }];
const pick = (choices) => choices[Math.floor(Math.random() * choices.length)];

/** Mixed traffic from real clients, some of which leave, to a model that keeps failing. */
export async function soak([minutes = "10"]) {
  const counts = {
    conversations: 0,
    "upstream errors": 0,
    "dropped clients": 0,
    "values crossed": 0,
    "values seen by a model": 0,
    "wrong replies": 0,
  };
  const [primary, fallback] = [await flappingModel(7000, counts), await flappingModel(23_000, counts)];
  const policy = {
    upstreams: { primary: { url: primary.url, timeoutSeconds: 2 }, fallback: { url: fallback.url, timeoutSeconds: 2 } },
    routes: { mock: { primary: "primary/mock", fallback: ["fallback/mock"] } },
    keys: Object.fromEntries(
      CALLERS.map(({ name, apiKey }) => [
        name,
        { hash: `sha256:${hash("sha256", apiKey)}`, budget: { maxTokens: 1e12 } },
      ]),
    ),
  };
  const rows = [];
  await withGateway(policy, async (url, probe) => {
    let running = true;
    const workers = Array.from({ length: WORKERS }, async () => {
      while (running) await converseOnce(url, counts);
    });
    for (let sample = 1; sample <= SAMPLES; sample++) {
      await sleep((Number(minutes) * 60_000) / SAMPLES);
      const { rss, heap } = await probe();
      rows.push([((sample * minutes) / SAMPLES).toFixed(1), counts.conversations, heap, rss]);
    }
    running = false;
    await Promise.all(workers);
  });
  for (const model of [primary, fallback]) model.close();
  printTable("Soak", ["Minute", "Conversations", "Heap after collection, MB", "Resident, MB"], rows);
  printTable("Soak, in all", Object.keys(counts), [Object.values(counts)]);
  if (counts["values crossed"] + counts["values seen by a model"] + counts["wrong replies"] > 0) process.exitCode = 1;
}

/** It fails for a fifth of each period, and repeats placeholders that it got from other callers. */
async function flappingModel(periodMs, counts) {
  const model = await startModel();
  let stolen = "";
  const turn = (request) => {
    const body = JSON.stringify(request);
    const own = /\[EMAIL_\w+\]/.exec(body)?.[0];
    const text = `Yours is ${own}, and another is ${stolen}. ${"All is well. ".repeat(20)}`;
    if (body.includes("@soak.test")) counts["values seen by a model"]++;
    stolen = own;
    return { text, calls: body.includes("call_1") ? [] : [{ id: "call_1", name: "look_up", input: { email: own } }] };
  };
  const dying = (request, response) => {
    if (request.stream) writeEvents(response, replyFor(turn(request), request, response).events.slice(0, 9));
    setTimeout(() => response.destroy(), 5);
  };
  model.respond = (request, response) => {
    model.log.length = model.sockets.length = 0;
    const isDown = Date.now() % periodMs < periodMs / 5;
    (isDown ? pick([failing(503), failing(429), dying, dying, () => {}]) : saying(turn))(request, response);
  };
  return model;
}

async function converseOnce(url, counts) {
  const email = `user${counts.conversations++}@soak.test`;
  const { apiKey } = pick(CALLERS);
  if (Math.random() < 0.1) return leaveEarly(url, apiKey, email, counts);
  const headers =
    Math.random() < 0.3 ? { "x-sallyport-run": `run-${counts.conversations}`, "x-sallyport-agent": "soak" } : {};
  const chat = converse(url, { ...pick(SURFACES), tools, apiKey, headers });
  try {
    const first = await chat.say(`I am ${email}. ${"Some more words. ".repeat(pick([1, 100, 3000]))}`);
    const second = await chat.answer({ call_1: `Found ${email}` });
    if (first.calls[0]?.input.email !== email || !second.text.startsWith(`Yours is ${email},`))
      counts["wrong replies"]++;
  } catch (error) {
    counts[/upstream|It failed/i.test(error.message) ? "upstream errors" : "wrong replies"]++;
    await sleep(50);
  }
  const others = (chat.received.match(/user\d+@soak\.test/g) ?? []).filter((each) => each !== email);
  if (others.length > 0) counts["values crossed"]++;
}

async function leaveEarly(url, apiKey, email, counts) {
  counts["dropped clients"]++;
  const body = JSON.stringify({ model: "mock", stream: true, messages: [{ role: "user", content: email }] });
  const options = {
    method: "POST",
    body,
    headers: { authorization: `Bearer ${apiKey}` },
    signal: AbortSignal.timeout(pick([1, 3, 10])),
  };
  await fetch(`${url}/v1/chat/completions`, options)
    .then((response) => response.text())
    .catch(() => {});
}
