import type { Approval, Violation } from "../core/decision.ts";

/** A call that waits for a person. It holds no protected value. */
export interface ApprovalRequest {
  id: string;
  runId: string;
  agentId?: string;
  scope?: string;
  tool: string;
  /** With personal data and secrets masked. */
  input: unknown;
  /** Every reason to ask. An approval answers them all. */
  violations: Violation[];
  /** For a masked mail address that caused the question: its placeholder, and its domain. Only with an observer. */
  domains?: Record<string, string>;
  /** In milliseconds since 1970. */
  expiresAt: number;
  /** The same when the same caller makes exactly this call again, and it is held for the same reasons. */
  fingerprint: string;
}

export interface Resolution {
  approved: boolean;
  /** Who decided. */
  by: string;
  /** If this answers an earlier request with the same fingerprint: that request's id. */
  id?: string;
}

/** Asks a person. The signal fires when the request expires. */
export type Approver = (request: ApprovalRequest, signal: AbortSignal) => Resolution | Promise<Resolution>;

/** `undefined` if it expired first. */
export async function askApprover(approver: Approver, request: ApprovalRequest): Promise<Resolution | undefined> {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => {
      resolve(undefined);
      controller.abort();
    }, request.expiresAt - Date.now());
  });
  try {
    return await Promise.race([expiry, approver(request, controller.signal)]);
  } finally {
    clearTimeout(timer);
  }
}

export function approvalOf(id: string, resolution: Resolution | undefined): Approval {
  if (resolution === undefined) return { id, status: "expired" };
  return { id: resolution.id ?? id, status: resolution.approved === true ? "approved" : "rejected", by: resolution.by };
}

/** How to have a call pass that nobody could be asked about. */
export function howToAllow({ rule }: Violation): string {
  const setting = SETTINGS[rule] ?? `set airlock.rules.${rule} to allow`;
  return `It needs approval: the user can make the call themselves${setting && `, or ${setting} in the Sallyport policy`}.`;
}

const SETTINGS: Readonly<Record<string, string>> = {
  "ask-tool": "move the tool to tools.allow",
  "irreversible-tool": "list the tool under tools.reversible",
  "costly-over-budget": "raise the limit under budgets",
  "unknown-placeholder": "",
};
