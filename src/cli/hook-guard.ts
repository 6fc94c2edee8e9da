import { join } from "node:path";
import { FileStore } from "../adapters/file-store.ts";
import type { Guard } from "../guard/guard.ts";
import { openGuard } from "./load-guard.ts";
import { loadOneWayPolicy, type OneWayFlags } from "./one-way-policy.ts";
import { stateFolder } from "./state-folder.ts";

export interface HookGuard {
  readonly guard: Guard;
  readonly files: FileStore;
  close(): Promise<void>;
}

/** A policy file in the project is never picked up unasked: whoever wrote the project could switch the guard off. */
export async function openHookGuard({ policy: source = "coding-agent", ...flags }: OneWayFlags): Promise<HookGuard> {
  const policy = await loadOneWayPolicy({ ...flags, policy: source });
  const files = new FileStore(join(stateFolder(), "hooks"));
  const { SALLYPORT_STORE, SALLYPORT_AUDIT } = process.env;
  // A database takes longer to open than a decision takes, so only one that is named is used.
  const store = SALLYPORT_STORE || policy.store ? await (await import("./open-store.ts")).openStore(policy) : undefined;
  const isAudited = Boolean(SALLYPORT_AUDIT || policy.audit);
  const audit = isAudited ? await (await import("./services.ts")).openAudit(policy, { thread: false }) : undefined;
  // The host asks its user, and would not wait for anyone else.
  const atOnce = { ...policy, approvals: { ...policy.approvals, wait: false } };
  const guard = await openGuard(atOnce, { store: store ?? files, observer: audit });
  return { guard, files, close: async () => void (await Promise.all([store?.close(), audit?.close()])) };
}
