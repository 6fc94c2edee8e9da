import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { NotInstalled } from "./contest.js";

export const PYTHON = "bench/peers/installed/python/bin/python";
const RUST = "bench/peers/installed/rust/release/peer-driver";

/**
 * A contender in another process, which times itself. They talk in lines of JSON: `{job, samples}` loads
 * the work, and `{first, count}` does it for so many samples and is answered by `{seconds, units, output}`.
 */
function driven(name, job, command, ...args) {
  return {
    name,
    async load(samples) {
      if (!existsSync(command)) throw new NotInstalled();
      const child = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
      const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
      const ask = async (request) => {
        child.stdin.write(`${JSON.stringify(request)}\n`);
        const { done, value } = await answers.next();
        if (done) throw new Error(`The driver of ${name} stopped.`);
        return JSON.parse(value);
      };
      await ask({ job, samples });
      return { run: (first, count) => ask({ first, count }), close: () => child.stdin.end() };
    },
  };
}

export const rust = (name, job) => driven(name, job, RUST);
export const presidio = (name) => driven(name, "redact", PYTHON, "bench/peers/presidio.py");
