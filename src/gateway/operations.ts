import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { Reading } from "../audit/thread.ts";
import type { Observer } from "../core/observer.ts";
import { RecordKey, type Store } from "../core/store.ts";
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

const PROBE = new RecordKey<number>("rate", "", "readiness");
const PROBE_LIFE_MS = 1000;

/** Gives a check that rejects with the cause if a request would be refused now. Anyone may ask, so it is cached. */
export function readiness(store: Store, observer: Observer | undefined): () => Promise<void> {
  let probe = { until: 0, written: Promise.resolve() };
  // A store that is full still reads.
  const write = async () =>
    store.update(
      [PROBE],
      ([record], now) => void Object.assign(record, { value: now, expiresAt: now + PROBE_LIFE_MS }),
    );
  return async () => {
    observer?.assertReady?.();
    if (performance.now() > probe.until) probe = { until: performance.now() + PROBE_LIFE_MS, written: write() };
    return probe.written;
  };
}
