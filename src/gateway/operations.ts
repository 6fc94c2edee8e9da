import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { Reading } from "../audit/thread.ts";
import type { Observer } from "../core/observer.ts";
import type { ApprovalQueue } from "../stores/approval-queue.ts";
import type { Metrics } from "../telemetry/metrics.ts";

/** What an operator sees and steers the gateway with. */
export interface Operations {
  /** The observer of the guards. */
  readonly observer: Observer;
  readonly approvals: ApprovalQueue;
  /** `undefined` if the audit log is off. */
  readonly audit: Reading | undefined;
  readonly metrics: Metrics;
  readonly adminToken: string;
  /** Runs the handling of each request, within the caller's trace. */
  readonly around?: (headers: IncomingHttpHeaders, handle: () => void) => void;
}

export function isSameToken(given: string, token: string): boolean {
  const digest = (text: string) => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(token));
}

export function isAdmin({ adminToken }: Operations, { authorization = "" }: IncomingHttpHeaders): boolean {
  return isSameToken(authorization.replace(/^bearer +/i, ""), adminToken);
}
