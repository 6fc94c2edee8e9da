import { existsSync, readdirSync, readFileSync } from "node:fs";
import { suggest } from "../policy/problems.ts";
import { isPresetName, policyOfKey } from "../policy/resolve.ts";
import { type Policy, PRESET_NAMES } from "../policy/schema.ts";
import { settlePolicyFile } from "./policy-file.ts";
import { assertNoNul, CommandError, causeOf, complain } from "./status.ts";

export const POLICY_FILE = "sallyport.yaml";

export interface PolicyFlags {
  policy?: string;
  shadow?: boolean;
}

export async function loadPolicy({ policy: source = defaultSource(), shadow }: PolicyFlags): Promise<Policy> {
  const policy = isPresetName(source) ? { extends: source } : await readPolicy(source);
  return shadow ? { ...policy, mode: "shadow" } : policy;
}

export function defaultSource(): string {
  if (!existsSync(POLICY_FILE)) {
    const meant = filesHere().find((name) => /^sallyport\.(?:ya?ml|json)(?:\.txt)?$/i.test(name));
    if (meant !== undefined) complain(`${meant} is not used. Name it ${POLICY_FILE}, or give --policy ${meant}`);
    return "default";
  }
  // A policy can switch scanners off, so one that nobody asked for is never used in silence.
  complain(`using the policy in ${POLICY_FILE}`);
  return POLICY_FILE;
}

function filesHere(): string[] {
  try {
    return readdirSync(".");
  } catch {
    // A folder that cannot be listed is no reason to stop.
    return [];
  }
}

async function readPolicy(file: string): Promise<Policy> {
  const { parsePolicy } = await import("../policy/yaml.ts");
  return parsePolicy(readText(file), file, (policy) => {
    settlePolicyFile(policy, file);
    for (const [name, key] of Object.entries(policy.keys)) {
      if (key.policy?.scanners === undefined) continue;
      // The paths in a key's own scanners count from the file too.
      const own = policyOfKey(policy, name);
      settlePolicyFile(own, file);
      key.policy.scanners = own.scanners;
    }
  });
}

export function readText(file: string): string {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
    assertNoNul(text);
    return text;
  } catch (error) {
    const help = existsSync(file) || /[./\\]/.test(file) ? "" : ` Nor is it a preset. ${suggest(file, PRESET_NAMES)}`;
    throw new CommandError(`Cannot read the policy ${file}: ${causeOf(error)}.${help}`);
  }
}
