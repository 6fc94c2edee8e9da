import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createGuard } from "../dist/index.js";
import { median, megabytes, micros, printTable, race } from "./measure.js";
import { samplesOf, TEXTS } from "./texts.js";

const guard = createGuard();
const each = (items, work) => () => {
  for (const item of items) work(item);
};

export async function scan(files) {
  const texts =
    files.length > 0 ? files.map((file) => [file, () => readFileSync(file, "utf8")]) : Object.entries(TEXTS);
  const rows = [];
  for (const [name, make] of texts) {
    const text = make();
    const row = [name];
    for (const length of [2000, 100_000]) {
      const samples = samplesOf(text, length);
      const asJson = samples.map((sample) => Buffer.from(JSON.stringify(sample)).toString());
      const [ours, parse] = await race(
        samples.length,
        each(samples, (sample) => guard.scan(sample)),
        each(asJson, JSON.parse),
      );
      row.push(megabytes(samples[0].length, ours), `${(ours / parse).toFixed(1)}×`);
    }
    rows.push(row);
  }
  printTable("guard.scan", ["Text", "2 KB: MB/s", "× JSON.parse", "100 KB: MB/s", "× JSON.parse"], rows);
}

export async function run() {
  const rows = [];
  for (const name of ["prose", "prose with findings"]) {
    const text = TEXTS[name]();
    for (const length of [50, 2000, 100_000]) {
      const samples = samplesOf(text, length);
      const runs = samples.map(() => guard.run());
      const replies = await Promise.all(samples.map(async (sample, index) => (await runs[index].input(sample)).text));
      const inputs = async () => {
        for (const sample of samples) await guard.run().input(sample);
      };
      const outputs = async () => {
        for (const [index, reply] of replies.entries()) await runs[index].output(reply);
      };
      const times = await race(
        samples.length,
        each(samples, (sample) => guard.scan(sample)),
        inputs,
        outputs,
      );
      rows.push([name, length, ...times.map(micros)]);
    }
  }
  printTable("One text, in µs", ["Text", "Length", "guard.scan", "A new run's input", "output"], rows);
}

export async function stream() {
  const rows = [];
  for (const name of ["prose", "prose with findings", "prose in Chinese", "code"]) {
    const conversation = guard.run();
    const { text } = await conversation.input(samplesOf(TEXTS[name](), 100_000)[0]);
    const chunks = text.match(/.{1,4}/gs);
    const [seconds] = await race(chunks.length, async () => {
      const reply = conversation.outputStream();
      for (const chunk of chunks) reply.push(chunk);
      await reply.end();
    });
    rows.push([name, Math.round(seconds * 1e9)]);
  }
  printTable("Streaming, 4 characters a chunk", ["Text", "ns a chunk"], rows);
}

export function startUp() {
  const program = `const { createGuard } = await import("sallyport"); const guard = createGuard(); const ready = performance.now();
    await guard.run().input("ida@example.org"); console.log(ready - start, performance.now() - ready);`;
  const args = ["--input-type=module", "--eval", `const start = performance.now(); ${program}`];
  const runs = Array.from({ length: 9 }, () => String(execFileSync(process.execPath, args)).split(" ").map(Number));
  const column = (index) => median(runs.map((times) => times[index])).toFixed(0);
  printTable("Start-up, in ms", ["Import and createGuard", "First input"], [[column(0), column(1)]]);
}
