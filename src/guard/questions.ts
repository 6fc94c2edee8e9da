import { randomUUID } from "node:crypto";
import { asJson } from "../airlock/arguments/walk.ts";
import { canonicalJson } from "../core/canonical-json.ts";
import type { Decision, ToolCall } from "../core/decision.ts";
import { SallyportError } from "../core/errors.ts";
import { approvalOf, howToAllow, type Resolution } from "./approvals.ts";
import type { CallInspector } from "./call-inspector.ts";

export interface Question {
  readonly id: string;
  readonly expiresAt: number;
  readonly call: ToolCall;
  /** The arguments as they were when the question was asked. */
  readonly exactly: string;
  /** The message before it said how to allow the call. */
  readonly reason: string;
  /** The reasons to ask that the approver is shown. */
  readonly rules: readonly string[];
}

/** One run's calls that wait for an answer. Each is for one exact call, and is answered once. */
export class Questions {
  private readonly waiting = new WeakMap<Decision, Question>();
  private readonly inspector: CallInspector;
  private readonly timeoutMs: number;

  constructor(inspector: CallInspector, timeoutSeconds: number) {
    this.inspector = inspector;
    this.timeoutMs = timeoutSeconds * 1000;
  }

  open(call: ToolCall, decision: Decision): Question {
    const violation = decision.violation!;
    const expiresAt = Date.now() + this.timeoutMs;
    const question = {
      id: randomUUID(),
      expiresAt,
      call: { ...call },
      exactly: exactly(call),
      reason: violation.message,
      rules: decision.violations!.map(({ rule }) => rule),
    };
    decision.violation = { ...violation, message: `${violation.message} ${howToAllow(violation)}` };
    this.waiting.set(decision, question);
    return question;
  }

  /** With no resolution, the question has expired. */
  async answer(decision: Decision, resolution: Resolution | undefined): Promise<Decision> {
    const question = this.waiting.get(decision);
    if (question === undefined)
      throw new SallyportError(
        "BAD_INPUT",
        "That decision is not waiting: it must be an ask from this run, not yet resolved.",
      );
    if (resolution !== undefined && typeof resolution?.by !== "string")
      throw new SallyportError("BAD_INPUT", "A resolution needs `approved`, and `by` to say who decided.");
    this.waiting.delete(decision);
    const approval = approvalOf(question.id, Date.now() > question.expiresAt ? undefined : resolution);
    const refusal = (why: string): Decision => ({
      ...decision,
      action: "deny",
      violation: { ...decision.violation!, message: `${question.reason} ${why}` },
      approval,
    });
    if (approval.status === "expired") return refusal("Nobody approved it in time.");
    if (approval.status === "rejected") return refusal("It was rejected, so do not try it again.");
    if (exactly(question.call) !== question.exactly)
      return refusal("Its arguments changed while it waited for approval.");
    // Budgets may have been spent meanwhile, or a poisoned page read.
    const again = await this.inspector.decide(question.call, question.rules);
    if (again.action !== "ask") return { ...again, approval };
    const violation = {
      ...again.violation!,
      message: `${again.violation!.message} The approval did not cover this, so ask again.`,
    };
    return { ...again, action: "deny", violation, approval };
  }
}

const exactly = ({ input }: ToolCall): string => canonicalJson(asJson(input, (big) => big));
