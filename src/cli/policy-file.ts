import { dirname, resolve } from "node:path";
import { Guard } from "../guard/guard.ts";
import { isFolder } from "../policy/scanners-schema.ts";
import type { ResolvedPolicy } from "../policy/schema.ts";

/** Throws what `createGuard` would, short of loading any plugin. Makes the policy's paths count from its file. */
export function settlePolicyFile(policy: ResolvedPolicy, file: string): void {
  const { names, injectionModel, wasm } = policy.scanners;
  checkingGuard(policy);
  for (const guard of wasm) guard.file = resolve(dirname(file), guard.file);
  for (const scanner of [names, injectionModel]) {
    if (scanner !== undefined && isFolder(scanner.model)) scanner.model = resolve(dirname(file), scanner.model);
  }
}

/** A guard whose plugins are not loaded. It can hash and `scan`, but a run of it would block. */
export function checkingGuard(policy: ResolvedPolicy, key?: string): Guard {
  const notLoaded = () => Promise.reject(new Error("This guard only checks a policy."));
  const wasm = policy.scanners.wasm.map(({ id }) => ({ id, scan: notLoaded }));
  return new Guard(policy, { key, plugins: { names: notLoaded, injectionModel: notLoaded, wasm } });
}
