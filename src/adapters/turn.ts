import { hasLimit } from "../airlock/state/budget.ts";
import { SallyportError } from "../core/errors.ts";
import { stringifyJson } from "../core/json.ts";
import type { JsonObject } from "../core/object.ts";
import type { Guard } from "../guard/guard.ts";
import type { Run, RunOptions, SavedRun, TextFormat } from "../guard/run.ts";
import type { Conversation, WireCall } from "../protocols/conversation.ts";
import { guardRequest } from "../protocols/guard-request.ts";
import { judgeCall } from "../protocols/judge-call.ts";
import { approvalNotice, isRefusal } from "../protocols/notice.ts";
import { ReplyGuard } from "../protocols/reply-guard.ts";
import { GuardReport } from "../protocols/report.ts";
import { asObject } from "../protocols/values.ts";
import { type Plan, planRoute } from "../routing/plan.ts";
import type { Tier, TieredModel } from "../routing/tiers.ts";
import { TokenMeter } from "./token-meter.ts";

export interface AdapterOptions extends Omit<RunOptions, "redactOnly"> {
  /** The model's tier. Defaults to `frontier`. */
  tier?: Tier | undefined;
  /**
   * A run of your own, for one conversation whose history the provider holds. Otherwise each call of the
   * model is a run of its own, rebuilt from the history, so that one adapter can serve all users.
   */
  run?: Run | undefined;
  /** Hears what each call of the model found and decided. It gets no protected value. */
  onReport?: ((report: GuardReport) => void) | undefined;
}

/** Why a call that was left in the reply must not simply run. */
export interface Hold {
  readonly action: "ask" | "deny";
  readonly reason: string;
}

/** The call as the application gets it, or the words that it gets in its place. */
export type Ruling = { readonly arguments: string; readonly hold?: Hold } | { readonly notice: string };

/** One call of a model through an SDK, from its request to the end of its reply. */
export class Turn {
  readonly run: Run;
  readonly reply: ReplyGuard;
  readonly meter = new TokenMeter();
  private readonly guard: Guard;
  private readonly options: AdapterOptions;
  private isClosed = false;

  constructor(guard: Guard, options: AdapterOptions, conversation: Conversation, answerFormat: TextFormat) {
    const { run, runId, agentId, scope, workspace } = options;
    this.guard = guard;
    this.options = options;
    this.run = run ?? guard.run({ runId, agentId, scope, workspace });
    // A refusal is not a new result. If it counted as progress, a loop could go on after each one.
    conversation.recentCalls = conversation.recentCalls.filter(
      ({ result }) => !isRefusal(asObject(result).reason ?? result),
    );
    this.reply = new ReplyGuard(this.run, conversation, new GuardReport(), answerFormat);
  }

  /** Gives the request as the model may see it. Throws a `BLOCKED` error if it may not be sent. */
  async admit(saved?: SavedRun): Promise<JsonObject> {
    const { unscanned, mode, budgets } = this.guard.policy;
    if (saved !== undefined) this.run.importVault(saved);
    const request = await guardRequest(this.run, this.reply.conversation, this.reply.report, { unscanned, mode });
    const violation = (hasLimit(budgets.run) || hasLimit(budgets.key)) && (await this.run.checkBudget());
    if (violation) throw new SallyportError("BLOCKED", violation.message);
    return request;
  }

  /** The models that the admitted request may reach. Throws a `BLOCKED` error if the tier policy refuses it. */
  plan<Model extends TieredModel>(primary: Model, fallback: readonly Model[] = [], consent = false): Plan<Model> {
    const { confidentialTypes } = this.guard.policy.tiers;
    const confidentialFinding = confidentialTypes.find((type) => this.reply.report.inputHeld(type));
    return planRoute({ primary, fallback, fusion: [] }, { confidentialFinding, wasConfidential: false, consent });
  }

  /** Refuses a request that refers to history which this run cannot know. */
  assertHistory(hiddenBy: string | undefined): void {
    if (hiddenBy === undefined || this.options.run !== undefined) return;
    const help = 'Send the history itself, or give the adapter the option "run", with one run for the conversation.';
    throw new SallyportError("BAD_INPUT", `With ${hiddenBy}, the guard cannot see the earlier turns. ${help}`);
  }

  /** Only where the adapter `canHold` the tool does a call that may not run stay in the reply. */
  async judge(call: WireCall, canHold: Partial<Record<Hold["action"], boolean>>): Promise<Ruling> {
    const verdict = await judgeCall(this.reply, call);
    if (!("notice" in verdict)) return verdict;
    const { decision, notice } = verdict;
    if (decision.action === "ask" && canHold.ask) {
      // The person must see, and the tool's schema must accept, the arguments that it would run with.
      const ifApproved = await this.run.handOver(decision);
      const hold = { action: "ask", reason: approvalNotice(decision) } as const;
      if (ifApproved.action === "allow") return { arguments: stringifyJson(ifApproved.input), hold };
    }
    const staysIn = canHold.deny && decision.input !== undefined;
    return staysIn ? { arguments: call.arguments, hold: { action: "deny", reason: notice } } : { notice };
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    const { run, runId, onReport } = this.options;
    const { budgets } = this.guard.policy;
    const countsTokens = (budgets.run.maxTokens ?? budgets.key.maxTokens) !== undefined;
    const tokens = countsTokens ? this.meter.tokensFor(this.reply.conversation.request) : 0;
    if (tokens > 0) await this.run.spend({ tokens });
    onReport?.(this.reply.report);
    // Ending a named run would clear its budget.
    if (run === undefined && runId === undefined) await this.run.end();
  }

  /** Closes the turn if `work` fails. */
  async attempt<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      await this.close();
      throw error;
    }
  }
}
