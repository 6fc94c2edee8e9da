import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { onTestFinished } from "vitest";

export const CLI = resolve("dist/cli.js");

/** A folder to run the built command in, with a state folder of its own. It goes when the test ends. */
export function workspace(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "sallyport-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const options = (env) => ({
    cwd: folder,
    env: { ...process.env, SALLYPORT_KEY: undefined, SALLYPORT_HOME: join(folder, "state"), ...env },
  });

  function run(args, { input, env } = {}) {
    const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], {
      ...options(env),
      input,
      maxBuffer: 2 ** 28,
    });
    return { status, bytes: stdout, stdout: stdout.toString(), stderr: stderr.toString() };
  }

  function start(args, env) {
    const child = spawn(process.execPath, [CLI, ...args], options(env));
    onTestFinished(() => child.kill("SIGKILL"));
    return child;
  }

  async function serve(upstream, args = []) {
    const child = start(["serve", "--port", "0", ...(upstream ? ["--upstream", upstream] : []), ...args]);
    const greeting = String(await once(child.stdout, "data"));
    const stop = async () => child.kill("SIGTERM") && (await once(child, "exit"))[0];
    return { url: /http:\S+/.exec(greeting)[0], greeting, stop, child };
  }

  return { folder, options, run, start, serve };
}
