import type { Decision } from "../../core/decision.ts";
import { SallyportError } from "../../core/errors.ts";
import { stringifyJson } from "../../core/json.ts";
import { mayHoldPlaceholder } from "../../flow/restore-arguments.ts";
import type { Guard } from "../../guard/guard.ts";
import type { Run } from "../../guard/run.ts";
import { approvalNotice, refusalNotice } from "../../protocols/notice.ts";
import { GuardReport } from "../../protocols/report.ts";
import type { FileStore } from "../file-store.ts";
import { guardReceived, reasonOf, withheldNotice } from "../received.ts";
import type { HookEvent, Verdict } from "./host.ts";
import { OUTPUT, withheld } from "./output.ts";
import { inSession, type SessionState } from "./session.ts";

const MAX_WAITING = 64;
const PASS: Verdict = { action: "pass" };
const ADVICE = `Sallyport masked values in this output as placeholders, such as [SECRET_…]. The real values are intact. \
To keep one, copy its placeholder exactly when you write the same file, and it will be restored. A search or an edit \
may not match on a placeholder, so match the text beside it.`;

export interface HookContext {
  readonly guard: Guard;
  readonly files: FileStore;
  /** The agent's model is behind the gateway, which masks everything and restores it before the host acts. */
  readonly behindGateway: boolean;
}

type EventOf<Kind> = Extract<HookEvent, { kind: Kind }>;

export function judgeEvent(context: HookContext, event: HookEvent): Promise<Verdict> {
  return inSession(context.guard, context.files, event, async (run, state) => {
    if (event.kind === "prompt") return judgePrompt(context, state, event);
    for (const prompt of state.prompts.splice(0)) await run.input(prompt, { role: "user" });
    return event.kind === "call" ? judgeCall(run, state, event) : judgeResult(context, run, state, event);
  });
}

/** What to answer when there is no verdict: nothing runs, and no output goes unscanned. */
export function failure(event: HookEvent | undefined, error: unknown, cause = reasonOf(error)): Verdict {
  if (event?.kind !== "result") return { action: "deny", reason: `[Sallyport] The hook could not decide. ${cause}` };
  const reason = withheldNotice(new SallyportError("BLOCKED", cause));
  return { action: "deny", reason, rewritten: event.canRewrite ? withheld(event.output, reason) : undefined };
}

async function judgePrompt(context: HookContext, state: SessionState, event: EventOf<"prompt">): Promise<Verdict> {
  const { reason, findings } = await context.guard.run().input(event.prompt);
  if (reason !== undefined) return { action: "deny", reason: `[Sallyport] ${reason}.` };
  state.prompts = [...state.prompts, event.prompt].slice(-MAX_WAITING);
  const hasSecret = findings.some(({ kind }) => kind === "secret");
  return hasSecret && !context.behindGateway ? unmasked("a prompt") : PASS;
}

async function judgeCall(run: Run, state: SessionState, event: EventOf<"call">): Promise<Verdict> {
  const { id, tool, input } = event.call;
  if (tool !== "") run.declareTools([{ name: tool }]);
  const first = await run.inspect({ tool, input });
  const asks = first.action === "ask" && event.canAsk;
  if (asks && !mayHoldPlaceholder(stringifyJson(input))) return { action: "ask", reason: approvalNotice(first) };
  // The host asks only after this process has ended, so it must be given now what it would run.
  const decision = asks ? await run.handOver(first) : first;
  if (decision.action !== "allow") return { action: "deny", reason: refusalNotice(decision) };
  const rewritten = decision.input === input ? undefined : decision.input;
  if (rewritten !== undefined && !event.canRewrite) {
    const reason = "A placeholder in it cannot safely be restored here. Leave it out, or write it with a file tool.";
    return { action: "deny", reason: `[Sallyport] This call was denied. ${reason}` };
  }
  state.running = [...state.running, { id, sequence: decision.sequence! }].slice(-MAX_WAITING);
  if (asks) return { action: "ask", reason: approvalNotice(first), rewritten };
  return { action: "pass", rewritten, warning: shadowWarning(decision) };
}

async function judgeResult(context: HookContext, run: Run, state: SessionState, event: EventOf<"result">) {
  const { call, output, latencyMs, canRewrite } = event;
  const index = state.running.findIndex(({ id }) => id === call.id);
  if (index >= 0) {
    const [running] = state.running.splice(index, 1);
    await run.record({ ...call, action: "allow", sequence: running!.sequence }, { result: output, latencyMs });
  }
  const report = new GuardReport();
  const guarded = await guardReceived(run, output, OUTPUT, { policy: context.guard.policy, call, report });
  if (guarded === output || context.behindGateway) return PASS;
  if (!canRewrite) return report.inputHeld("SECRET") ? unmasked("this output") : PASS;
  const advises = !state.advised && mayHoldPlaceholder(stringifyJson(guarded));
  state.advised ||= advises;
  return { ...PASS, rewritten: guarded, advice: advises ? ADVICE : undefined };
}

function unmasked(what: string): Verdict {
  return { ...PASS, warning: `[Sallyport] A secret reaches the model: this host does not let a hook mask ${what}.` };
}

function shadowWarning({ wouldBe, violation }: Decision): string | undefined {
  return wouldBe && `[Sallyport] Shadow mode: the answer would have been "${wouldBe}". ${violation!.message}`;
}
