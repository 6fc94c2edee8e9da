import { spawn } from "node:child_process";
import { once } from "node:events";
import { pipeline } from "node:stream/promises";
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
