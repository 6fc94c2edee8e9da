import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { describe } from "vitest";

const DEBIAN_POSTGRES = "/usr/lib/postgresql";

export function findProgram(name) {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  const folders = [...process.env.PATH.split(delimiter), ...versions.map((each) => join(DEBIAN_POSTGRES, each, "bin"))];
  return folders.map((folder) => join(folder, name)).find((file) => existsSync(file));
}

/** Tests that need programs. Without one they are skipped, except in CI, where they fail. */
export function describeWith(programs, name, body) {
  const missing = [programs].flat().filter((program) => findProgram(program) === undefined);
  if (missing.length === 0) describe(name, body);
  else if (process.env.CI) throw new Error(`${name} needs ${missing}`);
  else describe.skip(`${name} (skipped: ${missing} is not installed)`, body);
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** A server that can be stopped, frozen and started again, on the same port and files. */
async function runServer({ program, args, options, folder, ready, stopSignal }) {
  let child;
  const family = () => [child.pid, ...childrenOf(child.pid)];
  const signalAll = (signal) => {
    for (const pid of family()) spawnSync("sh", ["-c", `kill -${signal} ${pid}`]);
  };
  const server = {
    async start() {
      child = spawn(findProgram(program), args, options);
      let log = "";
      await new Promise((resolve, reject) => {
        const read = (bytes) => {
          log = (log + bytes).slice(-4000);
          if (log.includes(ready)) resolve();
        };
        child.stdout.on("data", read);
        child.stderr.on("data", read);
        child.on("exit", () => reject(new Error(`${program} ended: ${log}`)));
      });
    },
    async stop() {
      if (child.exitCode !== null || child.signalCode !== null) return;
      server.thaw();
      child.kill(stopSignal);
      await once(child, "exit");
    },
    freeze: () => signalAll("STOP"),
    thaw: () => signalAll("CONT"),
    async close() {
      await server.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}

function childrenOf(pid) {
  const file = `/proc/${pid}/task/${pid}/children`;
  const list = existsSync(file) ? readFileSync(file, "utf8") : String(spawnSync("pgrep", ["-P", pid]).stdout);
  return list.split(/\s+/).filter(Boolean);
}

export async function startRedis(...settings) {
  const [port, folder] = [await freePort(), mkdtempSync(join(tmpdir(), "sallyport-redis-"))];
  const args = ["--port", port, "--bind", "127.0.0.1", "--dir", folder, "--save", "", ...settings];
  const ready = "Ready to accept connections";
  const server = await runServer({ program: "redis-server", args, folder, ready, stopSignal: "SIGKILL" });
  return Object.assign(server, { port, url: `redis://127.0.0.1:${port}` });
}

export async function startRedisNode() {
  return startRedis("--cluster-enabled", "yes", "--cluster-port", await freePort());
}

export async function startPostgres() {
  const [port, folder] = [await freePort(), mkdtempSync(join(tmpdir(), "sallyport-postgres-"))];
  // PostgreSQL refuses to run as root.
  const options = { cwd: folder, ...(process.getuid?.() === 0 && { uid: 65_534, gid: 65_534 }) };
  if (options.uid) chownSync(folder, options.uid, options.gid);
  const settings = ["--username", "test", "--auth", "trust", "--encoding", "UTF8", "--no-locale", "--no-sync"];
  const made = spawnSync(findProgram("initdb"), ["--pgdata", folder, ...settings], options);
  if (made.status !== 0) throw new Error(`initdb failed: ${made.error ?? made.stderr}`);
  const args = ["-D", folder, "-p", port, "-k", folder, "-h", "127.0.0.1"];
  const ready = "ready to accept connections";
  const server = await runServer({ program: "postgres", args, options, folder, ready, stopSignal: "SIGQUIT" });
  return Object.assign(server, { url: `postgres://test@127.0.0.1:${port}/postgres` });
}
