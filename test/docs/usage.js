import { execFileSync } from "node:child_process";
import { HOSTS } from "../../src/adapters/hooks/hosts.ts";
import { CLI } from "../support/cli.js";

const usages = new Map();

function usageOf(path) {
  const name = path.join(" ");
  if (!usages.has(name)) {
    const help = execFileSync(process.execPath, [CLI, ...path, "--help"], { encoding: "utf8" });
    const commands = help.split("\nCommands:")[1]?.match(/(?<=^ {2})[a-z]+/gm) ?? [];
    usages.set(name, { commands, flags: help.match(/(?<=^ {2}(?:-\w, )?)--[\w-]+/gm) });
  }
  return usages.get(name);
}

/** The subcommands that take the flags of their parent when none is named. */
const DEFAULTS = { audit: "query", approvals: "list" };

/** Those of the words after `sallyport` that name a command, a host or a flag that the built command lacks. */
export function unknownWords(words, path = []) {
  const { commands, flags } = usageOf(path);
  const [first = "", ...rest] = words;
  if (commands.length > 0 && /^[a-z]/.test(first))
    return first.split("|").flatMap((name) => (commands.includes(name) ? unknownWords(rest, [...path, name]) : name));
  if (path.length === 1 && path[0] in DEFAULTS) return unknownWords(words, [...path, DEFAULTS[path[0]]]);
  if (path[0] === "hook" && /^[a-z]/.test(first) && !HOSTS.has(first)) return [first];
  const own = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  return own.filter((word) => word.startsWith("--") && !flags.includes(word));
}
