import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { withHook, withoutHook } from "../adapters/hooks/settings.ts";
import { replaceUserFile } from "../adapters/replace-file.ts";
import { hostNamed } from "./hook.ts";
import { hookCommand, isHookCommand } from "./hook-command.ts";
import { openHookGuard } from "./hook-guard.ts";
import type { OneWayFlags } from "./one-way-policy.ts";
import { assertNoNul, CommandError, causeOf, DONE } from "./status.ts";

export interface InstallFlags extends OneWayFlags {
  install?: boolean;
  uninstall?: boolean;
  user?: boolean;
}

export async function installHook(hostName: string, flags: InstallFlags): Promise<number> {
  const { settings } = hostNamed(hostName);
  const file = flags.user ? settings.userFile(homedir(), process.env) : resolve(settings.projectFile);
  const isOurs = (command: string) => isHookCommand(hostName, command);
  if (flags.uninstall) {
    const changed =
      existsSync(file) && edit(file, (text) => (text.includes(hostName) ? withoutHook(text, isOurs) : text));
    process.stdout.write(changed ? `Removed the hook from ${file}\n` : `There is no hook in ${file}\n`);
    return DONE;
  }
  // A hook that cannot start would refuse every call.
  await (await openHookGuard(flags)).close();
  edit(file, (text) => withHook(text, settings, hookCommand(hostName, flags), isOurs));
  process.stdout.write(`Installed the hook in ${file}\n${settings.note}\n`);
  return DONE;
}

function edit(file: string, change: (text: string) => string): boolean {
  try {
    const exists = existsSync(file);
    const before = exists ? new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(file)) : "";
    assertNoNul(before);
    const after = change(before);
    if (after === before) return false;
    mkdirSync(dirname(file), { recursive: true });
    replaceUserFile(file, after);
    return true;
  } catch (error) {
    throw new CommandError(`${file} was left as it is: ${causeOf(error).replace(/\.$/, "")}.`);
  }
}
