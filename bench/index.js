import { cpus } from "node:os";
import { adapters } from "./adapters.js";
import { hook, mcp } from "./agents.js";
import { airlock } from "./airlock.js";
import { cli } from "./commands.js";
import { gateway } from "./gateway/index.js";
import { injection } from "./injection.js";
import { run, scan, startUp, stream } from "./library.js";
import { peers } from "./peers/index.js";
import { plugins } from "./plugins.js";
import { repeats } from "./repeats.js";
import { audit } from "./team/audit.js";
import { stores } from "./team/stores.js";

const BENCHMARKS = {
  scan,
  injection,
  plugins,
  run,
  stream,
  "start-up": startUp,
  airlock,
  cli,
  gateway,
  audit,
  stores,
  peers,
  hook,
  mcp,
  adapters,
  repeats,
};
const [only, ...files] = process.argv.slice(2);

if (only !== undefined && !Object.hasOwn(BENCHMARKS, only)) {
  console.error(`Name one of: ${Object.keys(BENCHMARKS).join(", ")}. "scan" also takes text files of your own.`);
  process.exit(2);
}
console.log(`Node.js ${process.version}, ${cpus().length} × ${cpus()[0].model}`);
for (const [name, benchmark] of Object.entries(BENCHMARKS)) {
  if (only === undefined || only === name) await benchmark(files);
}
