import type { GuardEvent, Reason } from "../../core/observer.ts";
import type { EventDetails } from "../../guard/events.ts";
import { ObservedRun } from "../../guard/observed-run.ts";
import type { Run } from "../../guard/run.ts";
import type { AttemptReport, ExchangeReport } from "./report.ts";

/** The guard let these requests through. */
const NOT_REFUSALS = ["upstream_failed", "upstream_timeout", "cancelled"];

/** Tells the guard's observer of one exchange. Its tool calls tell of themselves. */
export class Account {
  private readonly run: ObservedRun;
  private readonly report: ExchangeReport;
  private decisionsSeen = 0;
  private isTold = false;

  static of(run: Run, report: ExchangeReport): Account | undefined {
    return run instanceof ObservedRun ? new Account(run, report) : undefined;
  }

  private constructor(run: ObservedRun, report: ExchangeReport) {
    this.run = run;
    this.report = report;
    run.reportsTexts = false;
  }

  /** There is a refusal that the client must not see before `catchUp` or `conclude` is done. */
  get isBehind(): boolean {
    return (
      this.decisionsSeen < this.report.decisions.length || (!this.isTold && this.report.replyBlocked !== undefined)
    );
  }

  /** A call whose arguments cannot be read is refused before any run inspects it. */
  async catchUp(): Promise<void> {
    const unseen = this.report.decisions.slice(this.decisionsSeen);
    this.decisionsSeen += unseen.length;
    const unread = unseen.filter(({ violation }) => violation?.rule === "unreadable-arguments");
    await Promise.all(unread.map((decision) => this.run.tellDecision(decision)));
  }

  /** Records the request, once. Rejects if it had to be on disk and is not. */
  conclude(): void | Promise<void> {
    if (this.isTold) return undefined;
    this.isTold = true;
    return this.run.tell(detailsOf(this.report, this.run.conceal));
  }

  stopWaiting(): void {
    this.run.stopWaiting(true);
  }
}

export function reasonOf({ code, message }: { code: string; message: string }): Reason {
  const scanner = code === "blocked" ? /^Blocked by (?:the scanner "(.+?)"|(unscanned\.\w+))/.exec(message) : null;
  return scanner === null
    ? { layer: "gateway", rule: code, message }
    : { layer: "text", rule: scanner[1] ?? scanner[2]!, message };
}

function detailsOf(report: ExchangeReport, conceal: (text: string) => string): EventDetails {
  const { error, replyBlocked, wouldBlock, findings, consent } = report;
  const isRefused = error !== undefined && !NOT_REFUSALS.includes(error.code);
  const refusal = isRefused
    ? error
    : replyBlocked === undefined
      ? undefined
      : { code: "blocked", message: replyBlocked };
  const reasons = refusal
    ? [reasonOf({ ...refusal, message: conceal(refusal.message) })]
    : [...wouldBlock].map((rule): Reason => ({ layer: "text", rule }));
  const found: GuardEvent["findings"] = {};
  if (findings.input.size > 0) found.input = Object.fromEntries(findings.input);
  if (findings.output.size > 0) found.output = Object.fromEntries(findings.output);
  return {
    type: "request",
    action: refusal ? "deny" : "allow",
    wouldBe: !refusal && reasons.length > 0 ? "deny" : undefined,
    reasons: reasons.length > 0 ? reasons : undefined,
    findings: found.input || found.output ? found : undefined,
    format: report.format,
    status: report.status,
    route: report.route,
    attempts: report.attempts.map(attemptOf),
    confidential: report.confidential || undefined,
    consent: consent === "none" ? undefined : consent,
    note: isRefused ? undefined : error && conceal(error.message),
    ms: Date.now() - report.startedAt,
  };
}

function attemptOf({ model, tier, outcome, sentOriginals, usage, costCents }: AttemptReport) {
  const tokens = usage && usage.inputTokens + usage.outputTokens;
  return { model, tier, outcome, originals: sentOriginals || undefined, tokens, costCents: costCents || undefined };
}
