import type { PastCall } from "../core/decision.ts";
import { SallyportError } from "../core/errors.ts";
import type { Role } from "../core/finding.ts";
import type { Run } from "../guard/run.ts";
import { Conversation } from "../protocols/conversation.ts";
import { guardRequest, type RequestOptions } from "../protocols/guard-request.ts";
import { GuardReport } from "../protocols/report.ts";
import { collectSlots, type Layout } from "../protocols/slots.ts";
import { assertShallow } from "../protocols/values.ts";

export interface Receipt {
  readonly policy: RequestOptions;
  /** The call that gave the value, with the arguments that it ran with. */
  readonly call?: PastCall | undefined;
  readonly role?: Role;
  readonly report?: GuardReport;
}

/** Guards what a tool or a server gave, on its way to the model. A value with nothing to mask comes back itself. */
export async function guardReceived<Value>(run: Run, result: Value, layout: Layout, receipt: Receipt): Promise<Value> {
  const { policy, call, role = "tool", report = new GuardReport() } = receipt;
  assertShallow(result);
  const conversation = new Conversation({ result });
  const slots = collectSlots(result, layout, ["result"], []);
  conversation.steps.push({ role, slots, answers: call && { id: undefined, ...call } });
  const { unscanned, mode } = policy;
  return (await guardRequest(run, conversation, report, { unscanned, mode, owner: "tool" })).result as Value;
}

/** Why the guard failed, fit to show. Anyone else's message could quote what was being guarded. */
export function reasonOf(error: unknown): string {
  if (error instanceof SallyportError) return error.message;
  const { code, name } = (error ?? {}) as NodeJS.ErrnoException;
  return `The guard failed with ${code ?? name ?? "an error"}.`;
}

export function withheldNotice(error: unknown): string {
  return `[Sallyport] The result was withheld. ${reasonOf(error)}`;
}
