import { join } from "node:path";
import type { AuditLog, AuditOptions } from "../audit/index.ts";
import { type Observer, observeAll } from "../core/observer.ts";
import type { Guard } from "../guard/guard.ts";
import type { Policy } from "../policy/schema.ts";
import { ApprovalQueue, type WaitingCall, webhook } from "../stores/index.ts";
import { openGuard } from "./load-guard.ts";
import { openStore } from "./open-store.ts";
import { stateFolder } from "./state-folder.ts";
import { complain } from "./status.ts";

export interface ServiceOptions {
  /** Is told of each event, beside the audit log. */
  observer?: Observer;
  /** Says what the operator should know. By default, on standard error. */
  warn?: (message: string) => void;
}

/** What a process that guards real work keeps open. */
export interface Services {
  readonly audit: AuditLog | undefined;
  readonly approvals: ApprovalQueue;
  readonly observer: Observer;
  /** A guard that uses them all. Those of a reloaded policy, or of a key's, share them. */
  guardFor(policy: Policy): Promise<Guard>;
  /** Writes the rest of the audit log. */
  close(): Promise<void>;
}

/** `undefined` if the log is off. As with the store, the environment comes first. */
export function auditAddress({ audit }: Pick<Policy, "audit">): string | undefined {
  const address = process.env.SALLYPORT_AUDIT || audit || `sqlite:${join(stateFolder(), "audit.db")}`;
  return address === "off" ? undefined : address;
}

/** The policy's audit log, or else a SQLite file in the state folder. It is a guard's `observer`. */
export async function openAudit(policy: Pick<Policy, "audit">, options?: AuditOptions): Promise<AuditLog | undefined> {
  const address = auditAddress(policy);
  return address === undefined ? undefined : (await import("../audit/index.ts")).openAuditLog(address, options);
}

export async function openServices(policy: Policy, options: ServiceOptions = {}): Promise<Services> {
  const { warn = complain } = options;
  const url = process.env.SALLYPORT_WEBHOOK || policy.approvals?.webhook;
  const post = url === undefined ? undefined : webhook(url, (cause) => warn(`the webhook was not told: ${cause}`));
  const announce = (call: WaitingCall) => {
    warn(`a tool call is waiting. To see it: sallyport approvals show ${call.id}`);
    post?.(call);
  };
  const onChange: AuditOptions["onChange"] = (failure) =>
    warn(failure ? `${failure.message}. All work is refused until it can.` : "the audit log is being written again");

  const store = await openStore(policy, warn);
  const audit = await openAudit(policy, { onChange }).catch(async (error) => {
    await store.close();
    throw error;
  });
  const approvals = new ApprovalQueue(store, { announce });
  const observer = observeAll(options.observer, audit);
  return {
    audit,
    approvals,
    observer,
    guardFor: (each) =>
      openGuard(each, { store, observer, approver: each.approvals?.wait ? approvals.approver : undefined }),
    async close() {
      approvals.close();
      // The calls that were waiting have their refusals to record.
      await new Promise(setImmediate);
      await store.close();
      await audit?.close();
    },
  };
}
