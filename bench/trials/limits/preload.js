// Loaded into the command under trial: it reports its memory, and its clock can run fast or skip ahead.
import { readFileSync, writeFileSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
import { peakMb } from "./peak.js";

const { SALLYPORT_HOME: home, TRIAL_CLOCK_SPEED: speed } = process.env;

if (isMainThread) {
  process.on("exit", () => writeFileSync(`${home}/peak`, `${peakMb()}\n`, { flag: "a" }));
  process.on("SIGUSR2", () => process.exit());
}
if (speed !== undefined) {
  const [now, later, start] = [Date.now, setTimeout, Date.now()];
  Date.now = () => start + (now() - start) * speed + Number(readFileSync(`${home}/skipped`));
  globalThis.setTimeout = (callback, ms = 0, ...rest) => later(callback, ms / speed, ...rest);
}
