import { Guard, type GuardOptions } from "../guard/guard.ts";
import { resolvePolicy } from "../policy/resolve.ts";
import type { Policy } from "../policy/schema.ts";
import { downloadReporter } from "./download-progress.ts";
import { installationKey } from "./installation-key.ts";
import { loadPolicy, type PolicyFlags } from "./load-policy.ts";
import { checkingGuard } from "./policy-file.ts";

export async function loadGuard(flags: PolicyFlags): Promise<Guard> {
  return openGuard(await loadPolicy(flags));
}

/**
 * A guard with this installation's key, and the models and WebAssembly guards that the policy names.
 * It has no store, audit log or approver but those in `options`: see `openServices`.
 */
export async function openGuard(policy: Policy, options: GuardOptions = {}): Promise<Guard> {
  return new Guard(resolvePolicy(policy), { key: installationKey(), plugins: await pluginsOf(policy), ...options });
}

async function pluginsOf(policy: Policy): Promise<GuardOptions["plugins"]> {
  const { names, injectionModel, wasm = [] } = policy.scanners ?? {};
  if (names === undefined && injectionModel === undefined && wasm.length === 0) return undefined;
  const { loadPlugins } = await import("../plugins/index.ts");
  return loadPlugins(policy, { onProgress: downloadReporter() });
}

/** For a command that only needs the installation's hashes and the built-in detectors, and should load no model. */
export function withoutPlugins(policy: Policy): Guard {
  return checkingGuard(resolvePolicy(policy), installationKey());
}
