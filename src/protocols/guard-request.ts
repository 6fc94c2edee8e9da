import { SallyportError } from "../core/errors.ts";
import type { JsonObject } from "../core/object.ts";
import type { Run } from "../guard/run.ts";
import type { UnscannedPolicy } from "../policy/gateway-schema.ts";
import type { Conversation, Step } from "./conversation.ts";
import type { GuardReport } from "./report.ts";
import { describePlace, guardSlots, type Slot } from "./slots.ts";

export interface RequestOptions {
  /** Without it, all that cannot be scanned passes. */
  readonly unscanned?: UnscannedPolicy | undefined;
  readonly mode?: "enforce" | "shadow";
  /** Signed reasoning is masked too, since the model that wrote it may have seen originals. */
  readonly masksSigned?: boolean;
  /** What an error calls the whole. */
  readonly owner?: string;
}

interface StepSlot extends Slot {
  readonly step: Step;
  readonly history: boolean;
}

/** Sends a conversation through a run, and returns its request as a model may see it. Throws if it is blocked. */
export async function guardRequest(
  run: Run,
  conversation: Conversation,
  report: GuardReport,
  options: RequestOptions = {},
): Promise<JsonObject> {
  const { request, tools, recentCalls } = conversation;
  const slots = slotsToScan(conversation, report, options);
  if (tools.length > 0) run.declareTools(tools);
  const guarded = await guardSlots(
    request,
    options.owner ?? "request",
    slots,
    async ({ text, format, isAttached, step, history }) => {
      const role = isAttached ? "tool" : step.role;
      const result = await run.input(text, { role, format, history, call: step.answers });
      report.noteScan("input", result);
      return result;
    },
  );
  if (recentCalls.length > 0) await run.recall(recentCalls);
  return guarded;
}

function slotsToScan({ steps }: Conversation, report: GuardReport, options: RequestOptions): StepSlot[] {
  const lastAnswer = steps.findLastIndex(({ role }) => role === "assistant");
  const slots: StepSlot[] = [];
  for (const [index, step] of steps.entries()) {
    const history = index < lastAnswer && step.said !== undefined;
    for (const slot of step.slots) {
      const kind = slot.unscanned;
      if (kind === undefined) {
        if (!slot.isSigned || options.masksSigned) slots.push({ step, history, ...slot });
        continue;
      }
      report.noteUnscanned(kind);
      if (options.unscanned?.[kind] !== "refuse") continue;
      const reason = `Blocked by unscanned.${kind}: it cannot be scanned, in ${describePlace(options.owner ?? "request", slot)}.`;
      if (options.mode !== "shadow") throw new SallyportError("BLOCKED", reason);
      report.wouldBlock.add(`unscanned.${kind}`);
    }
  }
  return slots;
}
