import { realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isPresetName } from "../policy/resolve.ts";
import type { OneWayFlags } from "./one-way-policy.ts";
import { CommandError } from "./status.ts";

/** The line that a host gives its shell. Its paths are absolute, since a host's PATH is not the user's. */
export function hookCommand(hostName: string, { policy, shadow, personalData }: OneWayFlags): string {
  const words = [process.execPath, join(dirname(realpathSync(process.argv[1]!)), "cli.cjs"), "hook", hostName];
  if (policy !== undefined) words.push("--policy", isPresetName(policy) ? policy : resolve(policy));
  if (shadow) words.push("--shadow");
  if (personalData) words.push("--personal-data");
  return words.map(quoted).join(" ");
}

/** Also one that was written by hand, or by a copy of Sallyport in another place. */
export function isHookCommand(hostName: string, command: string): boolean {
  const program = String.raw`(?:\bsallyport(?:@\S+)?|[\\/]dist[\\/]cli\.c?js)["']?`;
  return new RegExp(`${program} hook ${hostName}(?: --|$)`).test(command.trim());
}

function quoted(word: string): string {
  if (/^[\w@+=:,./-]+$/.test(word)) return word;
  if (process.platform !== "win32") return `'${word.replaceAll("'", `'\\''`)}'`;
  // Hosts there use any of three shells, which agree only on plain text in double quotes.
  if (/["$`%!]/.test(word)) throw new CommandError(`A hook's command cannot hold the path ${word}.`);
  return `"${word.replaceAll("\\", "/")}"`;
}
