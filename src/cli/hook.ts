import { readSync, writeSync } from "node:fs";
import { pause } from "../adapters/file-lock.ts";
import type { HookEvent, Host, Verdict } from "../adapters/hooks/host.ts";
import { HOSTS } from "../adapters/hooks/hosts.ts";
import { failure, judgeEvent } from "../adapters/hooks/judge.ts";
import { SallyportError } from "../core/errors.ts";
import { stringifyJson } from "../core/json.ts";
import type { JsonObject } from "../core/object.ts";
import { suggest } from "../policy/problems.ts";
import { parseObject } from "../protocols/values.ts";
import { openHookGuard } from "./hook-guard.ts";
import type { OneWayFlags } from "./one-way-policy.ts";
import { CommandError, DONE, FAILED } from "./status.ts";

const MAX_INPUT_BYTES = 64 * 1024 * 1024;
/** A host that times a hook out may let the call run, so the hook gives up first. */
const DEADLINE_MS = 45_000;

export function hostNamed(name: string): Host {
  const host = HOSTS.get(name);
  if (host === undefined) throw new CommandError(`There is no such host. ${suggest(name, [...HOSTS.keys()])}`);
  return host;
}

/** Answers one event. Every host takes status 2 as a refusal, so that is the status when it cannot be read. */
export async function hook(hostName: string, flags: OneWayFlags): Promise<number> {
  const host = hostNamed(hostName);
  let payload: JsonObject | undefined;
  let event: HookEvent | undefined;
  let verdict: Verdict = { action: "pass" };
  try {
    payload = parseObject(readInput());
    if (payload === undefined) throw new SallyportError("BAD_INPUT", "The hook's input is not a JSON object in UTF-8.");
    event = host.read(payload);
    if (event !== undefined) verdict = await Promise.race([judge(host, event, flags), deadline()]);
  } catch (error) {
    verdict = failure(event, error, error instanceof CommandError ? error.message : undefined);
  }
  const isUnreadable = event === undefined && verdict.action === "deny";
  const answer = host.answer(isUnreadable ? { hook_event_name: "PreToolUse" } : payload!, verdict);
  if (answer !== undefined) write(1, `${stringifyJson(answer)}\n`);
  if (isUnreadable) write(2, `${verdict.reason}\n`);
  return isUnreadable ? FAILED : DONE;
}

async function judge(host: Host, event: HookEvent, flags: OneWayFlags): Promise<Verdict> {
  const gateway = process.env.SALLYPORT_GATEWAY;
  const behindGateway = gateway ? host.usesGateway(gateway, process.env) : false;
  const { guard, files, close } = await openHookGuard(flags);
  return judgeEvent({ guard, files, behindGateway }, event).finally(close);
}

function deadline(): Promise<never> {
  const late = () => new SallyportError("LIMIT_EXCEEDED", `It took more than ${DEADLINE_MS / 1000} seconds.`);
  return new Promise((_, reject) => setTimeout(() => reject(late()), DEADLINE_MS));
}

// Node's streams for standard input and output take longer to load than a decision takes.
function readInput(): Buffer {
  const chunks: Buffer[] = [];
  for (let length = 0; length <= MAX_INPUT_BYTES; ) {
    const chunk = Buffer.allocUnsafe(65_536);
    const count = patiently(() => readSync(0, chunk));
    if (count === 0) return Buffer.concat(chunks);
    chunks.push(chunk.subarray(0, count));
    length += count;
  }
  throw new SallyportError("LIMIT_EXCEEDED", `The hook's input is longer than ${MAX_INPUT_BYTES} bytes.`);
}

function write(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) done += patiently(() => writeSync(descriptor, bytes, done));
}

/** A pipe may be set not to block, and on Windows its end is an error. */
function patiently(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EOF") return 0;
      if (code !== "EAGAIN") throw error;
      pause(1);
    }
  }
}
