import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { median, printTable } from "../measure.js";
import { samplesOf, TEXTS } from "../texts.js";
import { requestOf, requestsPerSecond } from "./load.js";

const PORTKEY = "bench/peers/node_modules/@portkey-ai/gateway/build/start-server.js";
const ROUNDS = 7;
const ROUND_SECONDS = 0.5;
const WARM_UP_SECONDS = 3;

export async function gateway() {
  const children = [];
  const home = mkdtempSync(join(tmpdir(), "sallyport-bench-"));
  const launch = (...args) => {
    const env = { ...process.env, SALLYPORT_HOME: home, SALLYPORT_KEY: "k".repeat(32), NODE_ENV: "production" };
    children.push(spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit", "ipc"] }));
    return children.at(-1);
  };
  const originOf = async (child) => /http:\S+/.exec(await once(child.stdout, "data"))[0];
  try {
    const model = launch("bench/gateway/model.js");
    const direct = await originOf(model);
    const serve = ["serve", "--policy", "default", "--port", "0", "--upstream", `${direct}/v1`];
    const servers = [
      { name: "Sallyport", origin: await originOf(launch("dist/cli.js", ...serve)) },
      { name: "Bare proxy", origin: await originOf(launch("bench/gateway/bare-proxy.js", direct)) },
    ];
    await throughput([...servers, ...(await portkey(launch, direct))]);
    await delay(model, [...servers, { name: "No proxy", origin: direct }]);
  } finally {
    for (const child of children) child.kill("SIGKILL");
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function portkey(launch, direct) {
  if (!existsSync(PORTKEY)) {
    console.log("\nTo compare with Portkey, run: npm install --prefix bench/peers --ignore-scripts --no-package-lock");
    return [];
  }
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const child = launch(PORTKEY, `--port=${port}`, "--headless");
  child.stdout.resume();
  const origin = `http://127.0.0.1:${port}`;
  while (child.exitCode === null && !(await fetch(origin).catch(() => undefined))) await sleep(200);
  return [
    { name: "Portkey", origin, headers: { "x-portkey-provider": "openai", "x-portkey-custom-host": `${direct}/v1` } },
  ];
}

/** The servers take turns, and each ratio is the median of those within a round, so a busy moment slows all alike. */
async function throughput(servers) {
  const rows = [];
  for (const [name, length] of [
    ["prose", 2000],
    ["prose with findings", 2000],
    ["prose", 100_000],
  ]) {
    const messagesOf = (text) => samplesOf(text, 1000).map((content) => ({ role: "user", content }));
    const bodies = samplesOf(TEXTS[name](), length).map((text) =>
      JSON.stringify({ model: "mock", messages: messagesOf(text) }),
    );
    const loads = servers.map(({ origin, headers }) => {
      const requests = bodies.map((body) => requestOf(body, headers));
      return (seconds) => requestsPerSecond(origin, requests, seconds);
    });
    for (const load of loads) await load(rows.length === 0 ? WARM_UP_SECONDS : 1);
    const rates = servers.map(() => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [index, load] of loads.entries()) rates[index].push(await load(ROUND_SECONDS));
    }
    const ratios = rates
      .slice(1)
      .map((theirs) => median(theirs.map((rate, round) => rates[0][round] / rate)).toFixed(2));
    rows.push([name, length, ...rates.map((each) => Math.round(median(each))), ...ratios]);
  }
  const names = servers.map(({ name }) => name);
  printTable(
    "Requests a second, on 16 connections",
    ["Text", "Length", ...names, ...names.slice(1).map((name) => `× ${name}`)],
    rows,
  );
}

/** From the model writing a piece of text to the client reading it. Both read the machine's one monotonic clock. */
async function delaysThrough(model, origin, path) {
  const sent = once(model, "message");
  const request = httpRequest(origin + path, { method: "POST", headers: { accept: "text/event-stream" } });
  const [response] = await once(request.end(JSON.stringify({ model: "mock", stream: true, messages: [] })), "response");
  const readAt = [];
  response.on("data", (bytes) => {
    const now = process.hrtime.bigint();
    for (const _ of String(bytes).matchAll(/Good morning\. /g)) readAt.push(now);
  });
  await once(response, "end");
  const [sentAt] = await sent;
  return sentAt.map((time, index) => Number(readAt[index] - BigInt(time)) / 1e6).sort((a, b) => a - b);
}

async function delay(model, servers) {
  const rows = [];
  for (const path of ["/v1/chat/completions", "/v1/responses", "/v1/messages"]) {
    const cells = [];
    for (const { origin } of servers) {
      const delays = await delaysThrough(model, origin, path);
      cells.push([0.5, 0.99].map((share) => delays[Math.floor(share * delays.length)].toFixed(2)).join(" / "));
    }
    rows.push([path, ...cells]);
  }
  printTable(
    "Milliseconds for streamed text to arrive: median / 99th percentile",
    ["Path", ...servers.map(({ name }) => name)],
    rows,
  );
}
