import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { SallyportError } from "../core/errors.ts";

const PATIENCE_MS = 20_000;
/** No holder lasts this long, so its process id has been given to another. */
const ABANDONED_MS = 120_000;
/** A holder writes its id at once. */
const UNSIGNED_MS = 2000;

export const pause = (ms: number): void => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/** Waits until no other process holds the lock, and gives the function that releases it. */
export function lock(file: string): () => void {
  const deadline = Date.now() + PATIENCE_MS;
  while (!take(file)) {
    if (Date.now() > deadline) throw new SallyportError("LIMIT_EXCEEDED", `Another process has long held ${file}.`);
    if (isAbandoned(file)) breakLock(file);
    pause(2 + Math.random() * 6);
  }
  return () => rmSync(file, { force: true });
}

function take(file: string): boolean {
  try {
    writeFileSync(file, String(process.pid), { flag: "wx", mode: 0o600 });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    return false;
  }
}

/** One waiter at a time, or the second would remove the lock that the first has just taken. */
function breakLock(file: string): void {
  const turn = `${file}.break`;
  if (take(turn)) {
    if (isAbandoned(file)) rmSync(file, { force: true });
    rmSync(turn, { force: true });
  } else if (isAbandoned(turn)) rmSync(turn, { force: true });
}

/** A host kills a hook when its user interrupts, and the lock stays behind. */
function isAbandoned(file: string): boolean {
  try {
    const holder = readFileSync(file, "utf8");
    if (Date.now() - statSync(file).mtimeMs > (holder === "" ? UNSIGNED_MS : ABANDONED_MS)) return true;
    // A holder that ended properly has released it, and the file may by now be another's.
    return holder !== "" && !isRunning(Number(holder)) && readFileSync(file, "utf8") === holder;
  } catch {
    return false;
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
