import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { SallyportError } from "../../core/errors.ts";
import type { Scanner, Verdict } from "../../core/scanning.ts";
import type { ResolvedPolicy } from "../../policy/schema.ts";
import { Memo } from "../memo.ts";
import { Subprocess } from "../subprocess.ts";
import type { WasmInput, WasmSetup } from "./process.ts";

/** The process stops a guard itself. This much later, the process is stopped. */
const GRACE_MS = 2000;
const MAX_WAITING = 1000;

const sandboxes = new Memo<Scanner["scan"]>();

export async function loadWasmGuard(settings: ResolvedPolicy["scanners"]["wasm"][number]): Promise<Scanner> {
  const { id, file, direction, timeoutMs, maxMemoryMb } = settings;
  const bytes = await readFile(file).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`Cannot read ${file}: ${code === "ENOENT" ? "no such file" : code}`);
  });
  const key = `${hash("sha256", bytes)} ${timeoutMs} ${maxMemoryMb}`;
  return { id, direction, scan: await sandboxes.get(key, () => openSandbox({ bytes, timeoutMs, maxMemoryMb })) };
}

async function openSandbox(setup: WasmSetup): Promise<Scanner["scan"]> {
  const sandbox = new Subprocess<WasmSetup, WasmInput, Verdict | undefined>({
    program: "#wasm-process",
    name: "the WebAssembly guard",
    setup,
    env: {},
    // Garbage-collected WebAssembly allocates on the heap, outside its memory. The rest is for the text.
    nodeFlags: [`--max-old-space-size=${setup.maxMemoryMb + 128}`],
  });
  await sandbox.start();
  // One text at a time, so that a text that brings the process down takes no other with it.
  let queue: Promise<unknown> = Promise.resolve();
  let waiting = 0;
  return (text, context) => {
    if (waiting >= MAX_WAITING) throw new SallyportError("LIMIT_EXCEEDED", `${MAX_WAITING} texts are waiting for it`);
    waiting++;
    const verdict = queue.then(() => sandbox.ask({ text, ...context }, setup.timeoutMs + GRACE_MS));
    queue = verdict.catch(() => {}).then(() => waiting--);
    return verdict;
  };
}
