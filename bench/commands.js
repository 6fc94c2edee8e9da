import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { pipeline } from "node:stream/promises";
import { Pool } from "undici";
import { megabytes, printTable } from "./measure.js";
import { samplesOf, TEXTS } from "./texts.js";

const sallyport = (args, stdio) =>
  spawn(process.execPath, ["dist/cli.js", ...args, "--policy", "default"], {
    stdio,
    env: { ...process.env, SALLYPORT_KEY: "k".repeat(32) },
  });

export async function cli() {
  const rows = [];
  const asLines = (text) =>
    samplesOf(text, 2000)
      .map((sample, id) => `${JSON.stringify({ id, text: sample })}\n`)
      .join("");
  for (const [name, flags, text] of [
    ["prose", [], TEXTS.prose()],
    ["logs", [], TEXTS.logs()],
    ["prose, 2 KB a line", ["--jsonl"], asLines(TEXTS.prose())],
  ]) {
    const copies = Array(100).fill(Buffer.from(text));
    const start = performance.now();
    const child = sallyport(["scan", ...flags], ["pipe", "ignore", "inherit"]);
    await Promise.all([pipeline(copies, child.stdin), once(child, "exit")]);
    rows.push([
      ["scan", ...flags].join(" "),
      name,
      megabytes(100 * copies[0].length, (performance.now() - start) / 1000),
    ]);
  }
  printTable("100 MB through the command, start-up included", ["Command", "Text", "MB/s"], rows);
}

const CONNECTIONS = 16;
const REPLY = JSON.stringify({ choices: [{ index: 0, message: { role: "assistant", content: "Done, thank you." } }] });

async function requestsPerSecond(origin, bodies, seconds) {
  const pool = new Pool(origin, { connections: CONNECTIONS });
  const until = performance.now() + 1000 * seconds;
  let count = 0;
  const client = async () => {
    while (performance.now() < until) {
      const { statusCode, body } = await pool.request({
        method: "POST",
        path: "/v1/chat/completions",
        body: bodies[count++ % bodies.length],
      });
      await body.dump();
      if (statusCode !== 200) throw new Error(`The gateway answered ${statusCode}`);
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, client));
  await pool.close();
  return Math.round(count / seconds);
}

export async function gateway() {
  const model = createServer((request, response) => request.resume().on("end", () => response.end(REPLY)));
  await once(model.listen(0, "127.0.0.1"), "listening");
  const direct = `http://127.0.0.1:${model.address().port}`;
  const child = sallyport(["serve", "--port", "0", "--upstream", `${direct}/v1`], ["ignore", "pipe", "inherit"]);
  const [guarded] = /http:\S+/.exec(await once(child.stdout, "data"));
  const rows = [];
  for (const name of ["prose", "prose with findings"]) {
    for (const length of [2000, 100_000]) {
      const chat = (text) => ({
        model: "mock",
        messages: samplesOf(text, 1000).map((content) => ({ role: "user", content })),
      });
      const bodies = samplesOf(TEXTS[name](), length).map((text) => Buffer.from(JSON.stringify(chat(text))));
      await requestsPerSecond(guarded, bodies, 1.5);
      rows.push([
        name,
        length,
        await requestsPerSecond(guarded, bodies, 2),
        await requestsPerSecond(direct, bodies, 1),
      ]);
    }
  }
  child.kill();
  model.close();
  printTable(
    `Requests a second, on ${CONNECTIONS} connections`,
    ["Text", "Length", "Gateway", "Mock model alone"],
    rows,
  );
}
