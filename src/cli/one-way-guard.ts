import type { OpenStore, Store } from "../core/store.ts";
import type { Guard } from "../guard/guard.ts";
import { isPresetName } from "../policy/resolve.ts";
import type { Policy } from "../policy/schema.ts";
import { openGuard } from "./load-guard.ts";
import { defaultSource, loadPolicy, type PolicyFlags, readText } from "./load-policy.ts";

export interface OneWayFlags extends PolicyFlags {
  personalData?: boolean;
}

/**
 * A guard for a hook or an MCP proxy. Neither sees the model's reply, so a placeholder in it would reach
 * the user as it is. They therefore mask personal data only on request. `localStore` serves unless a store is named.
 */
export async function openOneWayGuard(flags: OneWayFlags, localStore?: Store): Promise<Guard> {
  const source = flags.policy ?? defaultSource();
  const policy = await loadPolicy({ policy: source, shadow: flags.shadow });
  const masksAll = flags.personalData || (await asksForPersonalData(source));
  const isLocal = localStore !== undefined && !policy.store && !process.env.SALLYPORT_STORE;
  const store = isLocal ? localStore : await (await import("./open-store.ts")).openStore(policy);
  return openGuard(masksAll ? policy : secretsOnly(policy), { store });
}

async function asksForPersonalData(source: string): Promise<boolean> {
  if (isPresetName(source)) return source === "strict";
  // A loaded policy has its defaults filled in, and no longer shows what its author wrote.
  const written = (await import("yaml")).parse(readText(source)) as Policy | null;
  return written?.extends === "strict" || (written?.scanners?.pii ?? undefined) !== undefined;
}

function secretsOnly(policy: Policy): Policy {
  return { ...policy, scanners: { ...policy.scanners, pii: { enabled: false } } };
}

/** A connection to Redis would keep the process alive. */
export async function closeStore({ store }: Guard): Promise<void> {
  await (store as Partial<OpenStore>).close?.();
}
