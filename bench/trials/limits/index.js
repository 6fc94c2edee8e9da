import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { printTable } from "../../measure.js";
import { allCases, amountOf, mismatches, readRows } from "./table.js";

const HEAP_MB = 1024;
const TIME_CAP_MS = 120_000;
/** A time may be this many times what linear growth would give. */
const SLACK = 2.5;
/** Shorter times are mostly noise. */
const FLOOR_MS = 100;

/** Tries the table of sizes in docs/limits.md: all of it, or the rows that hold these words. */
export async function limits(words) {
  const start = performance.now();
  const [rows, cases] = [readRows(), await allCases()];
  const chosen = cases.filter(({ row, area }) => `${area} ${row}`.includes(words.join(" ")));
  const problems = chosen.length > 0 ? mismatches(rows, cases) : ["No row holds those words."];
  const all = [];
  printTable("Limits", ["What", "Limit", "Side", "Outcome", "ms", "Peak MB"], []);
  for (const each of chosen.filter(({ test }) => !test)) {
    const name = each.of ? `${each.row} (${each.of})` : each.row;
    const results = {};
    for (const [side, size, expected] of sidesOf(each)) {
      results[side] = await inChild(each, size);
      const { outcome, ms, peakMb } = results[side];
      console.log(`| ${[name, each.limit, side, outcome.slice(0, 110), ms, peakMb].join(" | ")} |`);
      if (!expected.test(outcome)) problems.push(`${name}, ${side}: expected ${expected}, got ${outcome}`);
      all.push({ name: `${name}, ${side}`, ms, peakMb });
    }
    problems.push(...growthProblems(each, results).map((problem) => `${name}: ${problem}`));
  }
  const tested = chosen.filter(({ test }) => test).map(({ row, limit, test }) => [row, limit, ...test]);
  printTable("Left to the tests", ["What", "Limit", "File", "Test"], tested);
  const most = (key) =>
    all
      .map((each) => [each[key], each.name])
      .sort(([a], [b]) => b - a)[0]
      ?.join(": ");
  const counts = [rows.length, chosen.length - tested.length, all.length, tested.length];
  printTable(
    "Totals",
    ["Rows", "Cases", "Attempts", "Named tests", "Slowest, ms", "Largest, MB", "Seconds"],
    [[...counts, most("ms"), most("peakMb"), Math.round((performance.now() - start) / 1000)]],
  );
  for (const problem of problems) console.error(`FAILED ${problem}`);
  if (problems.length > 0) process.exitCode = 1;
}

function sidesOf({ limit, upTo = limit, scale = 1, far = 10, within, past: [, past] }) {
  const { amount, isDuration } = amountOf(limit);
  const [low, high] = [amount * scale, amountOf(upTo).amount * scale];
  const margin = isDuration ? 0.25 : 0.01;
  return [
    ...(isDuration ? [] : [["a quarter", Math.ceil(low / 4), within]]),
    ["just under", Math.floor(low * (1 - margin)), within],
    ["just over", Math.ceil(high * (1 + margin)), past],
    ["far over", high * far, past],
  ];
}

function growthProblems(
  { far = 10 },
  { "a quarter": quarter, "just under": under, "just over": over, "far over": last },
) {
  const exceeds = (larger, smaller, factor) => larger.ms > SLACK * factor * Math.max(smaller.ms, FLOOR_MS);
  return [
    quarter && exceeds(under, quarter, 4) && "time grows faster than the size",
    quarter && under.peakMb > 4 * quarter.peakMb && "memory grows faster than the size",
    exceeds(last, over.ms > under.ms ? over : under, far) && "far over the limit, the answer is slow",
  ].filter(Boolean);
}

async function inChild({ area, index }, size) {
  const folder = mkdtempSync(join(tmpdir(), "sallyport-"));
  const child = spawn(process.execPath, [fileURLToPath(new URL("attempt.js", import.meta.url)), area, index, size], {
    env: { ...process.env, SALLYPORT_HOME: folder, NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}` },
    stdio: ["ignore", "ignore", "inherit", "ipc"],
    // In a group of its own, so that whatever it started ends with it.
    detached: true,
  });
  const failed = (outcome) => [{ outcome, ms: 0, peakMb: 0 }];
  const [result] = await Promise.race([
    once(child, "message"),
    once(child, "exit").then(([code, signal]) => failed(`crashed: ${code ?? signal}`)),
    once(AbortSignal.timeout(TIME_CAP_MS), "abort").then(() => failed(`no answer in ${TIME_CAP_MS} ms`)),
  ]);
  try {
    process.kill(-child.pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  return result;
}
