import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { join, resolve } from "node:path";
import { text as readText } from "node:stream/consumers";
import { peakMb } from "./peak.js";

export const HOME = process.env.SALLYPORT_HOME;
export const ADMIN = "a".repeat(20);
export const EMAIL = "ida@example.org";

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const prose = (length) => "".padEnd(length, "The meeting went well, and the work is on time. ");
export const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
export const verdict = ({ action, violation }) => `${action} ${violation?.rule ?? ""} ${violation?.message ?? ""}`;
export const passage = ({ blocked, reason }) => (blocked ? `blocked ${reason}` : "passed");

const commands = [];
let measuredMs;

/** The first work to finish under this is what an attempt is timed by, so that making its input need not count. */
export async function timed(work) {
  const start = performance.now();
  try {
    return await work();
  } finally {
    measuredMs ??= Math.round(performance.now() - start);
  }
}

/** The memory is that of the commands that the attempt ran, or of this process if it used the library. */
export async function measures() {
  for (const child of commands) if (child.exitCode === null && child.kill("SIGUSR2")) await once(child, "exit");
  const file = join(HOME, "peak");
  const peaks = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [peakMb()];
  return { ms: measuredMs, peakMb: Math.max(...peaks) };
}

export function saved(name, content) {
  writeFileSync(join(HOME, name), content);
  return join(HOME, name);
}

/** Sets the clock of each command that was given a `speed` this far ahead. */
export const skip = (ms) => saved("skipped", String(ms));

export function start([name, ...args], { policy, speed } = {}) {
  const flags = policy ? ["--policy", saved("policy.json", JSON.stringify(policy))] : [];
  if (!existsSync(join(HOME, "skipped"))) skip(0);
  const node = ["--import", new URL("preload.js", import.meta.url).href, resolve("dist/cli.js")];
  const child = spawn(
    process.execPath,
    [...node, name, ...(name === "hook" ? [...args, ...flags] : [...flags, ...args])],
    {
      cwd: HOME,
      env: { ...process.env, SALLYPORT_ADMIN_TOKEN: ADMIN, TRIAL_CLOCK_SPEED: speed },
    },
  );
  // A command that refuses its input stops reading it.
  child.stdin.on("error", () => {});
  commands.push(child);
  return child;
}

/** Gives the status, and then all that the command printed. */
export async function command(args, input, options) {
  const child = start(args, options);
  child.stdin.end(input);
  const [stderr, stdout, [status]] = await Promise.all([
    readText(child.stderr),
    readText(child.stdout),
    once(child, "exit"),
  ]);
  return `status ${status} ${stderr} ${stdout}`;
}

/** A helper of the tests. Those import TypeScript, which a case that needs none does not pay for. */
export async function support(path) {
  (await import("tsx/esm/api")).register();
  return import(new URL(path, new URL("../../../test/", import.meta.url)).href);
}

/** The built gateway, in front of a model that answers with `respond`. */
export async function serve({ respond, policy, speed } = {}) {
  const model = respond && Object.assign(await (await support("support/model.js")).startModel(), { respond });
  const child = start(["serve", "--port", "0", ...(model ? ["--upstream", model.url] : [])], { policy, speed });
  child.stderr.resume();
  const [url] = /http:\S+/.exec(await once(child.stdout, "data"));
  async function open(path, body, headers) {
    const request = httpRequest(url + path, { method: body ? "POST" : "GET", headers }).on("error", () => {});
    const bytes = typeof body === "object" ? JSON.stringify(body) : body;
    return (await once(request.end(bytes), "response"))[0];
  }
  async function send(...request) {
    const response = await open(...request);
    return { status: response.statusCode, text: await readText(response) };
  }
  return {
    open,
    json: async (...request) => JSON.parse((await send(...request)).text),
    /** The status, and the error if the reply is one or ends in one. */
    async outcome(...request) {
      const { status, text } = await timed(() => send(...request));
      const error = /"message":"([^"]*)"/.exec(text.slice(-1000))?.[1];
      return error === undefined ? `${status} whole` : `${status} ${status === 200 ? "error event: " : ""}${error}`;
    },
  };
}
