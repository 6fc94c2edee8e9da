#!/usr/bin/env node
import { CodeCache } from "./code-cache.ts";
import type * as Hook from "./hook.ts";
import type { OneWayFlags } from "./one-way-policy.ts";
import { stateFolder } from "./state-folder.ts";

/** The flags of a hook as it is installed. `undefined` for any other line, which the full parser then takes. */
function hookFlags(words: string[]): OneWayFlags | undefined {
  const flags: OneWayFlags = {};
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (word === "--policy" && words.length > 0) flags.policy = words.shift();
    else if (word === "--shadow") flags.shadow = true;
    else if (word === "--personal-data") flags.personalData = true;
    else return undefined;
  }
  return flags;
}

async function runHook(host: string, flags: OneWayFlags): Promise<never> {
  // Hosts take status 1, that of a crash, as leave to go on.
  process.on("uncaughtException", (error) => {
    console.error(`sallyport: ${error.message}`);
    process.exit(2);
  });
  const { dirname, join } = process.getBuiltinModule("path");
  const here = dirname(process.getBuiltinModule("url").fileURLToPath(import.meta.url));
  const cache = new CodeCache(join(stateFolder(), "code-cache"));
  const status = await (cache.load(join(here, "hook", "hook.cjs")) as typeof Hook).hook(host, flags);
  cache.save();
  process.exit(status);
}

// A hook starts twice for every tool call, so it has a bundle of its own, and skips the command-line parser.
const [command, host = "-", ...words] = process.argv.slice(2);
const flags = command === "hook" && !host.startsWith("-") ? hookFlags(words) : undefined;
void (flags === undefined ? import("./main.ts") : runHook(host, flags));
