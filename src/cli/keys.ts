import { existsSync } from "node:fs";
import { parseDocument } from "yaml";
import { replaceUserFile } from "../adapters/replace-file.ts";
import { createKey } from "../gateway/callers.ts";
import { isPresetName } from "../policy/resolve.ts";
import { parsePolicy } from "../policy/yaml.ts";
import { POLICY_FILE, type PolicyFlags, readText } from "./load-policy.ts";
import { CommandError, causeOf, complain, DONE } from "./status.ts";

/** Edits the policy file in place, comments and all. A gateway that is running picks the change up. */
export function keys(
  action: "add" | "remove" | "list",
  name: string,
  { policy: file = POLICY_FILE }: PolicyFlags,
): number {
  if (isPresetName(file)) throw new CommandError("Keys are kept in a policy file, and not in a preset.");
  const text = action === "add" && !existsSync(file) ? "" : readText(file);
  const names = Object.keys(parsePolicy(text, file).keys);
  const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"));
  const written = () => (/\.json$/i.test(file) ? `${JSON.stringify(document, null, 2)}\n` : document.toString());

  if (action === "list") process.stdout.write(names.map((each) => `${each}\n`).join(""));
  else if (action === "remove") {
    if (!names.includes(name)) throw new CommandError(`${file} has no key named ${name}.`);
    document.deleteIn(["keys", name]);
    replace(file, written());
    if (names.length === 1)
      complain("that was the last key. A running gateway refuses everyone until it has a key or is restarted.");
  } else {
    if (!/^[a-z][\w.-]{0,63}$/i.test(name))
      throw new CommandError("A key's name is a letter, then letters, digits, _, . or -.");
    if (names.includes(name)) throw new CommandError(`${file} has a key named ${name} already. Remove it first.`);
    const { key, hash } = createKey();
    if (names.length === 0) document.set("keys", document.createNode({}));
    document.setIn(["keys", name, "hash"], hash);
    replace(file, written());
    complain(`${file} now holds the hash of this key. The key itself is not shown again.`);
    process.stdout.write(`${key}\n`);
  }
  return DONE;
}

/** In one step, so that a gateway never reads half of it. */
function replace(file: string, text: string): void {
  try {
    replaceUserFile(file, text);
  } catch (error) {
    throw new CommandError(`Cannot write ${file}: ${causeOf(error)}.`);
  }
}
