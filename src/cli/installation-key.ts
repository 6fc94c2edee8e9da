import { randomBytes } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { MIN_KEY_LENGTH } from "../text/vault/placeholder.ts";
import { stateFolder } from "./state-folder.ts";
import { CommandError, causeOf } from "./status.ts";

/** The key that keeps placeholders the same from one start to the next. */
export function installationKey(): string {
  const file = join(stateFolder(), "key");
  const given = process.env.SALLYPORT_KEY;
  const key = given ?? storedKey(file);
  if (key.length >= MIN_KEY_LENGTH) return key;
  throw new CommandError(
    `${given === undefined ? file : "SALLYPORT_KEY"} must hold ${MIN_KEY_LENGTH} characters or more. Make a key with: openssl rand -hex 32`,
  );
}

function storedKey(file: string): string {
  try {
    if (!existsSync(file)) createKey(file);
    return readFileSync(file, "utf8").trim();
  } catch (error) {
    throw new CommandError(
      `Cannot keep a key in ${file}: ${causeOf(error)}. Set SALLYPORT_HOME to a folder you can write, or set SALLYPORT_KEY.`,
    );
  }
}

/** A link appears whole or not at all, so processes that start together agree on one key. */
function createKey(file: string): void {
  const draft = `${file}.${randomBytes(6).toString("hex")}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    rmSync(draft);
  }
}
