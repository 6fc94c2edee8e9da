import { once } from "node:events";
import { constants } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import spawn from "cross-spawn";
import { lineWriter, readMessages } from "./framing.ts";
import type { ServerTransport } from "./transport.ts";

const GRACE_MS = 2000;
const LAST_ANSWERS_MS = 30_000;
/** The addresses may hold passwords. */
const OWN_SECRETS = /^SALLYPORT_(?:KEY|ADMIN_TOKEN|STORE|AUDIT|WEBHOOK)$/i;

export function exitStatus(code: number | null, signal: NodeJS.Signals | null): number {
  return code ?? 128 + constants.signals[signal!];
}

/** Starts a server as a child process. Rejects if it cannot be started. */
export async function stdioTransport(words: readonly string[], log: (line: string) => void): Promise<ServerTransport> {
  // With the key, a server could test guesses against placeholders, and with the token approve its own calls.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OWN_SECRETS.test(name)));
  const child = spawn(words[0]!, words.slice(1), { env, stdio: ["pipe", "pipe", "inherit"] });
  await once(child, "spawn");
  const exited = once(child, "exit") as Promise<[number | null, NodeJS.Signals | null]>;
  // Its exit is reported below.
  child.stdin!.on("error", () => {});
  const killAfter = (ms: number, signal: NodeJS.Signals) => setTimeout(() => child.kill(signal), ms).unref();
  return {
    send: lineWriter(child.stdin!),
    async listen(take) {
      const read = readMessages(child.stdout!, take, () => log("the server printed a line that is not MCP; dropped"));
      // A process that the server started may keep the pipe open.
      await Promise.race([read, exited.then(() => delay(GRACE_MS))]).finally(() => killAfter(GRACE_MS, "SIGKILL"));
      return exitStatus(...(await exited));
    },
    close(signal) {
      child.stdin!.end();
      const wait = signal === undefined ? LAST_ANSWERS_MS : 0;
      killAfter(wait, signal ?? "SIGTERM");
      killAfter(wait + GRACE_MS, "SIGKILL");
    },
  };
}
