import type { OutgoingHttpHeaders } from "node:http";
import type { Dispatcher } from "undici";
import type { Run } from "../../guard/run.ts";
import { writeEnding, writeEvent } from "../../protocols/events.ts";
import { type Dialogue, guardEvents, openReply } from "../../protocols/format.ts";
import { heldCallsAfter } from "../../protocols/held-calls.ts";
import type { ReplyGuard } from "../../protocols/reply-guard.ts";
import { ReplySummary } from "../../protocols/summary.ts";
import { objectsIn } from "../../protocols/values.ts";
import type { Health } from "../../routing/health.ts";
import { Router } from "../../routing/router.ts";
import type { Destinations } from "../destinations.ts";
import { forwardable, idIn } from "../http/headers.ts";
import { type HttpError, toHttpError } from "../http-error.ts";
import { errorReply, jsonReply, type Reply } from "../reply.ts";
import { Account } from "./account.ts";
import { type Admission, admit } from "./admission.ts";
import type { Attempt } from "./attempt.ts";
import { Attempts } from "./attempts.ts";
import { saveHistory } from "./held-history.ts";
import { Marks } from "./marks.ts";
import type { ModelRequest } from "./model-request.ts";
import { ExchangeReport } from "./report.ts";
import type { Reservations } from "./reservations.ts";
import { costOf, countsUsage, limitsUsage } from "./spend.ts";
import { cancelled, UpstreamRefusal } from "./upstream-errors.ts";

/** Writes that leave together wake their reader once, which under load saves more than the wait costs. */
const afterPendingReads = () => new Promise(setImmediate);

export interface Network {
  readonly destinations: Destinations;
  readonly dispatcher: Dispatcher;
  readonly health: Health;
  readonly reservations: Reservations;
}

/** The model that answered, and what became of its reply. */
interface Answering {
  readonly admission: Admission;
  readonly attempt: Attempt;
  readonly guard: ReplyGuard;
  /** The reply as the client gets it, where that must be remembered. */
  readonly delivered: ReplySummary | undefined;
}

/** One request for a model, from its first check to its report. */
export class Exchange {
  readonly report: ExchangeReport;
  private readonly request: ModelRequest;
  private readonly network: Network;
  private readonly run: Run;
  private readonly account: Account | undefined;
  private attempts: Attempts | undefined;
  private answering: Answering | undefined;
  private releaseBudget: (() => void) | undefined;
  private isCancelled = false;
  private isSettled = false;

  constructor(request: ModelRequest, network: Network) {
    const { caller, format, headers } = request;
    const [runId, agentId] = [idIn(headers, "x-sallyport-run"), idIn(headers, "x-sallyport-agent")];
    this.request = request;
    this.network = network;
    this.run = caller.guard.run({ runId, agentId, scope: caller.id });
    this.report = new ExchangeReport(format.name);
    this.report.runId = runId;
    this.account = Account.of(this.run, this.report);
  }

  /** Never rejects: a failure is a reply too. Call `close` once the reply has been sent or abandoned. */
  async reply(): Promise<Reply> {
    let reply: Reply;
    try {
      reply = await this.relay();
    } catch (error) {
      reply = await this.explain(error);
    }
    this.report.status = reply.status;
    if (typeof reply.body !== "string") return reply;
    try {
      await this.conclude();
      return reply;
    } catch (error) {
      return errorReply(this.request.format.provider, toHttpError(error));
    }
  }

  /** For when the client leaves. */
  cancel(): void {
    this.isCancelled = true;
    this.attempts?.cancel();
    this.account?.stopWaiting();
  }

  /** After this the report is complete. */
  async close(): Promise<void> {
    this.cancel();
    try {
      await this.conclude();
      // A run with no name has no next request, so its stored state would only take up room.
      if (this.report.runId === undefined) await this.run.end();
    } catch (error) {
      this.failed(error);
    }
  }

  private async relay(): Promise<Reply> {
    const { request, network, run, report } = this;
    const { caller, format, body } = request;
    const admission = await admit(request, run, network.destinations, report);
    if (limitsUsage(caller.guard.policy.budgets.key))
      this.releaseBudget = await network.reservations.reserve(request, admission.plan);
    await afterPendingReads();
    if (this.isCancelled) throw cancelled();
    this.attempts = new Attempts(request, network.dispatcher, admission.route, admission.views, run);
    const attempt = await new Router(admission.plan, this.attempts, network.health).answer();

    const guard = openReply(format, run, admission.conversation, report);
    const delivered =
      admission.marks || this.sawOriginals(attempt) || this.holdsHistory ? new ReplySummary() : undefined;
    this.answering = { admission, attempt, guard, delivered };
    const headers = this.headersFor(attempt);
    if (body.stream === true) {
      Object.assign(headers, { "content-type": "text/event-stream", "cache-control": "no-cache" });
      return { status: 200, headers, body: this.stream(format.dialogue!, this.answering) };
    }
    const guarded = await format.guardReply(guard, attempt.body!);
    if (delivered) format.summarize(guarded, delivered);
    await this.settle();
    await afterPendingReads();
    return jsonReply(guarded, headers);
  }

  private async *stream(
    dialogue: Dialogue,
    { admission, attempt, guard, delivered }: Answering,
  ): AsyncGenerator<string> {
    const stream = dialogue.openStream(guard);
    try {
      for await (const events of guardEvents(stream, attempt.events())) {
        let text = "";
        for (const event of events) {
          if (delivered) dialogue.summarizeEvent(event, delivered);
          const isOnlyUsage = admission.hidesUsage && event.usage && objectsIn(event.choices).length === 0;
          if (!isOnlyUsage) text += writeEvent(dialogue, event);
        }
        // The client may send its next request as soon as it has the last event.
        if (attempt.summary.ended || stream.stopped) await this.settle();
        if (this.account?.isBehind) await (this.report.replyBlocked ? this.conclude() : this.account.catchUp());
        if (text !== "") yield text;
      }
      if (attempt.summary.ended) attempt.call.release();
      const ending = writeEnding(dialogue);
      if (ending !== "") yield ending;
    } catch (error) {
      // Clients throw on an error event. Merely ending the stream would pass for a complete reply.
      const refusal = this.failed(error);
      const body = this.request.format.provider.errorBody(await this.conclude().then(() => refusal, toHttpError));
      yield writeEvent(dialogue, dialogue.errorEvent(body));
    }
  }

  private sawOriginals({ candidate }: Attempt): boolean {
    return candidate.upstream.originals && this.report.findings.input.size > 0;
  }

  private get holdsHistory(): boolean {
    const { format, body } = this.request;
    return format.canHideHistory === true && format.dialogue !== undefined && body.store !== false;
  }

  private headersFor({ call, candidate }: Attempt): OutgoingHttpHeaders {
    const headers: OutgoingHttpHeaders = forwardable(call.headers);
    const { unscanned, route } = this.report;
    if (route !== undefined) headers["x-sallyport-model"] = encodeURI(candidate.id);
    if (unscanned.size > 0)
      headers["x-sallyport-unscanned"] = [...unscanned].map((entry) => entry.join("=")).join(", ");
    return headers;
  }

  /** Settles, and records the exchange. A refusal is on disk when this resolves. */
  private async conclude(): Promise<void> {
    if (!this.isSettled) await this.settle().catch((error) => this.failed(error));
    if (this.account?.isBehind) await this.account.catchUp();
    return this.account?.conclude();
  }

  /** Stores all that the next request depends on. It does so once, however the exchange ends. */
  private async settle(): Promise<void> {
    if (this.isSettled) return;
    this.isSettled = true;
    const { caller, body } = this.request;
    const spent = { tokens: 0, costCents: 0 };
    for (const attempt of this.attempts?.made ?? []) {
      const { usage, candidate } = attempt;
      const costCents = usage ? costOf(caller.guard.policy, candidate, body.model, usage) : 0;
      spent.tokens += usage ? usage.inputTokens + usage.outputTokens : 0;
      spent.costCents += costCents;
      this.report.noteAttempt(attempt, usage, costCents);
    }
    try {
      if (spent.tokens > 0 && countsUsage(caller.guard.policy)) await this.run.spend(spent);
    } finally {
      this.releaseBudget?.();
    }
    if (this.answering?.delivered) await this.remember(this.answering, this.answering.delivered);
  }

  private async remember({ admission, attempt, guard }: Answering, delivered: ReplySummary): Promise<void> {
    const { conversation, plan } = admission;
    // Unless its conversation is marked, signed text that quotes originals would go on to a Frontier model.
    const mayQuote = guard.hasSignedText && this.sawOriginals(attempt);
    const marks = mayQuote ? new Marks(this.request.caller, this.report.runId) : admission.marks;
    await marks?.markReply(conversation.steps, delivered);
    if (!this.holdsHistory || delivered.id === undefined) return;
    await saveHistory(this.request, delivered.id, {
      upstream: attempt.candidate.upstream.name,
      confidential: plan.confidential,
      confidentialFinding: this.report.confidentialFinding,
      vault: this.run.exportVault(),
      ...heldCallsAfter(guard, delivered),
    });
  }

  private async explain(error: unknown): Promise<Reply> {
    if (error instanceof UpstreamRefusal) return error.guardedBy(this.run).catch((blocked) => this.explain(blocked));
    return errorReply(this.request.format.provider, this.failed(error));
  }

  private failed(error: unknown): HttpError {
    const refusal = toHttpError(error);
    this.report.error ??= { code: refusal.code, message: refusal.message };
    return refusal;
  }
}
