import { createGuard, type Guard, type GuardOptions } from "../guard/guard.ts";
import type { Policy } from "../policy/schema.ts";
import { installationKey } from "./key.ts";
import { loadPolicy, type PolicyFlags } from "./load-policy.ts";

export async function loadGuard(flags: PolicyFlags): Promise<Guard> {
  return openGuard(await loadPolicy(flags));
}

/** A guard with this installation's key. */
export async function openGuard(policy: Policy, options: GuardOptions = {}): Promise<Guard> {
  return createGuard(policy, { key: installationKey(), ...options });
}
