import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const HEAP_MB = 1024;
// Loaded into the gateway, so that it can say how it is doing.
const PROBE = `import { monitorEventLoopDelay } from "node:perf_hooks";
  import { isMainThread } from "node:worker_threads";
  if (isMainThread) {
    const delay = monitorEventLoopDelay({ resolution: 1 });
    delay.enable();
    process.on("message", () => {
      const { rss } = process.memoryUsage();
      const stallMs = delay.max / 1e6;
      gc();
      process.send({ rss, heap: process.memoryUsage().heapUsed, stallMs });
      setTimeout(() => delay.reset(), 5);
    });
  }`;

/** Runs the built `sallyport serve`, with its default store and audit log and a capped heap, while `trial` lasts. */
export async function withGateway(policy, trial) {
  const folder = mkdtempSync(join(tmpdir(), "sallyport-"));
  writeFileSync(join(folder, "policy.json"), JSON.stringify(policy));
  writeFileSync(join(folder, "probe.mjs"), PROBE);
  const node = ["--expose-gc", `--max-old-space-size=${HEAP_MB}`, "--import", join(folder, "probe.mjs")];
  const child = spawn(
    process.execPath,
    [...node, "dist/cli.js", "serve", "--port", "0", "--policy", join(folder, "policy.json")],
    {
      env: { ...process.env, SALLYPORT_HOME: folder },
      stdio: ["ignore", "pipe", "inherit", "ipc"],
    },
  );
  const crashed = once(child, "exit").then(([code, signal]) =>
    Promise.reject(new Error(`The gateway ended: ${code ?? signal}`)),
  );
  try {
    const url = /http:\S+/.exec(await Promise.race([once(child.stdout, "data"), crashed]))[0];
    /** Memory in MB, and the longest that the event loop has stood still since the last time. */
    const probe = async () => {
      child.send("");
      const [{ rss, heap, stallMs }] = await once(child, "message");
      await new Promise((resolve) => setTimeout(resolve, 20));
      return { rss: Math.round(rss / 1e6), heap: Math.round(heap / 1e6), stallMs: Math.round(stallMs) };
    };
    return await Promise.race([trial(url, probe), crashed]);
  } finally {
    child.kill("SIGKILL");
    await crashed.catch(() => {});
    rmSync(folder, { recursive: true });
  }
}
