import { createContext, Script } from "node:vm";
import type { Role } from "../../core/finding.ts";
import type { ScanContext, Verdict } from "../../core/scanning.ts";
import { answerParent, Failure } from "../answer-parent.ts";
import { checkModule, PAGE_BYTES } from "./check-module.ts";
import { engine } from "./engine.ts";
import { readVerdict } from "./verdict.ts";

export interface WasmSetup {
  readonly bytes: Uint8Array;
  readonly timeoutMs: number;
  readonly maxMemoryMb: number;
}
export type WasmInput = ScanContext & { readonly text: string };

interface GuardExports {
  alloc(length: number): unknown;
  scan(address: number, length: number, source: number): unknown;
}

const SOURCES: Readonly<Record<Role | "output", number>> = { user: 0, system: 1, assistant: 2, tool: 3, output: 4 };

answerParent(async ({ bytes, timeoutMs, maxMemoryMb }: WasmSetup) => {
  const module = new engine.Module(bytes);
  const declared = checkModule(bytes, module);
  const maximum = Math.min(declared.maximum, (maxMemoryMb * 2 ** 20) / PAGE_BYTES);
  if (declared.initial > maximum)
    throw new Error(`it starts with more than maxMemoryMb, ${maxMemoryMb} MiB, of memory`);

  return ({ text, direction, role }: WasmInput): Verdict | undefined => {
    if (Buffer.byteLength(text) > maximum * PAGE_BYTES) throw new Failure("has too little memory for the text");
    const input = Buffer.from(text);
    // A new instance and memory for each call, so that no text outlives it.
    const memory = new engine.Memory({ initial: declared.initial, maximum });
    const address = withinTime(timeoutMs, () => {
      const guard = new engine.Instance(module, { env: { memory } }).exports as GuardExports;
      const at = addressOf(guard.alloc(input.length));
      if (at + input.length > memory.buffer.byteLength) throw new Failure("made no room for the text");
      input.copy(Buffer.from(memory.buffer), at);
      return addressOf(guard.scan(at, input.length, SOURCES[direction === "output" ? direction : role]));
    });
    return address === 0 ? undefined : readVerdict(Buffer.from(memory.buffer), address, input);
  };
});

/** A function that returns nothing must not read as "clean". */
function addressOf(result: unknown): number {
  if (!Number.isInteger(result)) throw new Failure("must return an i32 from alloc and scan");
  return (result as number) >>> 0;
}

const context = createContext({ work: undefined });
const doWork = new Script("work()");

/** The timeout of `vm` interrupts WebAssembly too, and works even if the parent has died. */
function withinTime(timeoutMs: number, work: () => number): number {
  context.work = work;
  try {
    return doWork.runInContext(context, { timeout: timeoutMs });
  } catch (error) {
    if (error instanceof Failure) throw error;
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT")
      throw new Failure(`took over ${timeoutMs} ms`);
    // The engine words these, so they hold nothing of the text.
    const known = error instanceof engine.RuntimeError || error instanceof RangeError;
    throw new Failure(known ? `trapped (${error.message})` : "trapped");
  } finally {
    context.work = undefined;
  }
}
