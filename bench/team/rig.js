import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { requestsPerSecond } from "../gateway/load.js";
import { median, micros } from "../measure.js";

export const TOKEN = "t".repeat(32);
const ROUNDS = 9;
/** Just over four of the audit log's batches, so that little of its work falls after the round. */
const ROUND_SECONDS = 1.05;

/** Gives `work` a folder, and a way to start gateways in front of one model. */
export async function withGateways(work) {
  const folder = mkdtempSync(join(tmpdir(), "sallyport-bench-"));
  const children = [];
  const launch = async (args, more) => {
    const env = { ...process.env, SALLYPORT_HOME: folder, SALLYPORT_KEY: TOKEN, SALLYPORT_ADMIN_TOKEN: TOKEN, ...more };
    children.push(spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] }));
    return /http:\S+/.exec(await once(children.at(-1).stdout, "data"))[0];
  };
  try {
    const upstream = await launch(["bench/team/model.js"]);
    await work(folder, (env, policy = "default") =>
      launch(["dist/cli.js", "serve", "--policy", policy, "--port", "0", "--upstream", upstream], env),
    );
  } finally {
    for (const child of children) child.kill("SIGKILL");
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The gateway's own count of its processor time, on all its threads, and of the requests that it has served. */
async function usageOf(origin) {
  const metrics = await (await fetch(`${origin}/metrics`, { headers: { authorization: `Bearer ${TOKEN}` } })).text();
  return [/^process_cpu_seconds_total (.*)/m, /outcome="allow"} (.*)/].map((line) => Number(line.exec(metrics)[1]));
}

/**
 * For each gateway: requests a second, the median of what it loses to the first within a round, and processor
 * time for a request, which other work on the machine disturbs less.
 */
export async function compare(origins, requests) {
  for (const origin of origins) await requestsPerSecond(origin, requests, 3);
  const before = await Promise.all(origins.map(usageOf));
  const rates = origins.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, origin] of origins.entries()) {
      rates[index].push(await requestsPerSecond(origin, requests, ROUND_SECONDS));
      // A last batch must not be written at the next one's expense.
      await sleep(300);
    }
  }
  const after = await Promise.all(origins.map(usageOf));
  return rates.map((each, index) => {
    const cost = median(each.map((rate, round) => 1 - rate / rates[0][round]));
    const [seconds, count] = after[index].map((value, place) => value - before[index][place]);
    return `${Math.round(median(each))}${index > 0 ? ` (cost ${(100 * cost).toFixed(1)}%)` : ""}, ${micros(seconds / count)} µs`;
  });
}
