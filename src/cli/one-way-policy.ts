import { isPresetName } from "../policy/resolve.ts";
import type { Policy } from "../policy/schema.ts";
import { defaultSource, loadPolicy, type PolicyFlags, readText } from "./load-policy.ts";

export interface OneWayFlags extends PolicyFlags {
  personalData?: boolean;
}

/**
 * The policy of a hook or an MCP proxy. Neither sees the model's reply, so a placeholder in it would reach
 * the user as it is. They therefore mask personal data only on request.
 */
export async function loadOneWayPolicy({ policy: source = defaultSource(), ...flags }: OneWayFlags): Promise<Policy> {
  const policy = await loadPolicy({ policy: source, shadow: flags.shadow });
  if (flags.personalData || (await asksForPersonalData(source))) return policy;
  // Tiers and keys are the gateway's, and may name types that are no longer found.
  return { ...policy, tiers: {}, keys: {}, scanners: { ...policy.scanners, pii: { enabled: false } } };
}

async function asksForPersonalData(source: string): Promise<boolean> {
  if (isPresetName(source)) return source === "strict";
  // A loaded policy has its defaults filled in, and no longer shows what its author wrote.
  const written = (await import("yaml")).parse(readText(source)) as Policy | null;
  return written?.extends === "strict" || Boolean(written?.scanners?.pii ?? written?.scanners?.names);
}
