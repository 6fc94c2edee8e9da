import { randomBytes } from "node:crypto";
import { SPANS } from "../audit/tallies.ts";
import { readerThread } from "../audit/thread.ts";
import { systemEvent } from "../audit/writer.ts";
import { observeAll } from "../core/observer.ts";
import type { Operations } from "../gateway/operations.ts";
import type { Guard } from "../guard/guard.ts";
import type { Policy } from "../policy/schema.ts";
import type { Log } from "../telemetry/log.ts";
import { Metrics } from "../telemetry/metrics.ts";
import { hasTracingSdk, inCallersTrace, tracing } from "../telemetry/tracing.ts";
import { auditAddress, openServices, type Services } from "./services.ts";
import { CommandError, causeOf } from "./status.ts";

const MIN_TOKEN_LENGTH = 16;

/** All that runs beside a gateway. */
export interface Deployment extends Pick<Services, "guardFor" | "close"> {
  readonly operations: Operations;
  /** Notes in the audit log that this guard's policy holds from now, and applies its retention. */
  adopt(guard: Guard): void;
}

export async function openDeployment(policy: Policy, log: Log): Promise<Deployment> {
  const adminToken = adminTokenOf();
  const metrics = new Metrics();
  const isTraced = hasTracingSdk();
  const observer = observeAll(metrics, log, isTraced ? tracing() : undefined);
  const services = await openServices(policy, { observer, warn: log.warn });
  const { audit, approvals } = services;
  const reader = audit && readerThread(auditAddress(policy)!);
  // A query that finds it closed opens it, and reports what is wrong.
  const opening = reader?.open().catch(() => {});
  metrics.watchProcess();
  metrics.gauge("approvals_waiting", "Calls that wait for a person, in this process.", () => approvals.size);
  metrics.gauge("audit_queued_events", "Events that are not yet in the audit log.", () => audit?.queued ?? 0);
  metrics.gauge("audit_dropped_events", "Events lost since the start, to a full queue.", () => audit?.dropped ?? 0);

  let hourly: NodeJS.Timeout | undefined;
  return {
    operations: {
      observer: services.observer,
      approvals,
      audit: reader,
      metrics,
      adminToken,
      around: isTraced ? inCallersTrace : undefined,
    },
    guardFor: services.guardFor,
    adopt({ policy: { mode, retention }, policyHash }) {
      const prune = () =>
        audit
          ?.prune(Date.now() - retention.auditDays * SPANS.day)
          .catch((error) => log.warn(`old events were not removed. ${causeOf(error)}`));
      void audit?.record(systemEvent(`A gateway took up this policy, in ${mode} mode.`, policyHash));
      void prune();
      clearInterval(hourly);
      hourly = setInterval(prune, SPANS.hour).unref();
    },
    async close() {
      clearInterval(hourly);
      await opening;
      await reader?.close();
      await services.close();
    },
  };
}

/** One that is made here is kept nowhere, since the guarded agent may be able to read this machine's files. */
function adminTokenOf(): string {
  const given = process.env.SALLYPORT_ADMIN_TOKEN;
  if (given === undefined) return randomBytes(24).toString("base64url");
  if (given.length >= MIN_TOKEN_LENGTH && /^[!-~]+$/.test(given)) return given;
  throw new CommandError(
    `SALLYPORT_ADMIN_TOKEN must be ${MIN_TOKEN_LENGTH} or more ASCII characters, with no spaces. Make one with: openssl rand -hex 32`,
  );
}
