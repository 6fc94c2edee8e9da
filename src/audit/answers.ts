import { SallyportError } from "../core/errors.ts";
import type { Observer } from "../core/observer.ts";
import type { Resolution } from "../guard/approvals.ts";
import { maskId, reasonsOf } from "../guard/events.ts";
import type { Guard } from "../guard/guard.ts";
import type { ApprovalQueue } from "../stores/approval-queue.ts";

export interface Desk {
  readonly guard: Guard;
  readonly approvals: ApprovalQueue;
  readonly observer: Observer;
}

/** Answers a waiting call for a person, and records who that was. */
export async function answerCall({ guard, approvals, observer }: Desk, id: string, answer: Resolution): Promise<void> {
  observer.assertReady?.();
  const call = await approvals.answer(id, answer);
  if (call === undefined)
    throw new SallyportError("ENDED", "No such call is waiting. It has been answered, or has expired.");
  const by = maskId(
    answer.by,
    (name) => (guard.scan(name).length === 0 ? name : ""),
    (text) => guard.digest(text),
  );
  await observer.record({
    time: Date.now(),
    type: "approval",
    action: answer.approved ? "allow" : "deny",
    tool: call.tool,
    reasons: reasonsOf(call),
    approval: { id, status: answer.approved ? "approved" : "rejected", by },
    policy: guard.policyHash,
    key: call.scope,
    run: call.runId,
    agent: call.agentId,
  });
}
