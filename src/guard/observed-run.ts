import { type Hit, violationOf } from "../airlock/rules/rule-book.ts";
import type { Decision, Layer, ToolCall, ToolDefinition } from "../core/decision.ts";
import { SallyportError } from "../core/errors.ts";
import type { Direction } from "../core/finding.ts";
import type { GuardEvent, Observer } from "../core/observer.ts";
import type { ScanResult } from "../core/scanning.ts";
import type { Stack } from "../text/scanners/stack.ts";
import type { Vault } from "../text/vault/vault.ts";
import type { ApprovalRequest, Approver, Resolution } from "./approvals.ts";
import { conceal } from "./conceal.ts";
import { domainsIn, type EventDetails, maskId, reasonsOf, textDetails } from "./events.ts";
import { type InputOptions, type OutputOptions, Run, type RunOptions } from "./run.ts";
import type { ToolServices } from "./run-tools.ts";
import type { TextStream } from "./text-stream.ts";

export interface Watch {
  readonly observer: Observer;
  readonly policyHash: string;
}

/** A longer name is refused, and not worth scanning. */
const LONGEST_NAME = 512;

const callerLeft = () => new SallyportError("ENDED", "the caller left");

/** A run that tells an observer what it decides. A guard with no observer makes plain runs, and pays nothing. */
export class ObservedRun extends Run {
  /** The gateway sums up a request's texts in one event of its own. */
  reportsTexts = true;
  /** The id that events and approvals show: by default, the one that the run was given. */
  shownId: string | undefined;
  readonly #services: ToolServices;
  readonly #watch: Watch;
  readonly #vault: Vault;
  readonly #scope: string | undefined;
  /** Takes protected values out of a text. */
  readonly conceal: (text: string) => string;
  #withSchema: Set<string> | undefined;
  #hasLeft = false;
  #leaving: AbortController | undefined;

  constructor(stack: Stack, vault: Vault, services: ToolServices, options: RunOptions, watch: Watch) {
    const { approver } = services;
    const announcing = approver && { approver: ((...asked) => this.#ask(approver, ...asked)) satisfies Approver };
    super(stack, vault, announcing ? { ...services, ...announcing } : services, options);
    this.#services = services;
    this.#watch = watch;
    this.#vault = vault;
    this.#scope = options.scope;
    this.shownId = options.runId;
    this.conceal = (text) => conceal(text, stack, vault);
  }

  /** Adds the run's ids, masked. Do this before `end`, while the run still knows its values. */
  tell(details: EventDetails): void | Promise<void> {
    const [scope, runId] = [this.#scope, this.shownId];
    // A run with no name and no tools is a single request, and an index of such runs would find nothing.
    const hasTimeline = runId !== undefined || this.#withSchema !== undefined || details.type !== "request";
    return this.#watch.observer.record({
      time: Date.now(),
      ...details,
      policy: this.#watch.policyHash,
      key: scope ? this.#mask(scope) : undefined,
      run: runId === undefined ? (hasTimeline ? this.runId : undefined) : this.#mask(runId),
      agent: this.agentId === undefined ? undefined : this.#mask(this.agentId),
    });
  }

  /** Gives the decision to act on: a denial, with the arguments as `given`, if the observer cannot take it. */
  async tellDecision(decision: Omit<Decision, "input">, given?: unknown, ms?: number): Promise<Decision> {
    try {
      await this.tell(this.#callDetails(decision, ms));
      return decision as Decision;
    } catch (error) {
      return this.#unrecorded({ tool: decision.tool, input: given }, error);
    }
  }

  /** Refuses the calls that wait, and with `forGood` later ones too. Their questions stay open for another try. */
  stopWaiting(forGood: boolean): void {
    this.#hasLeft ||= forGood;
    this.#leaving?.abort(callerLeft());
    this.#leaving = undefined;
  }

  override declareTools(definitions: readonly ToolDefinition[]): void {
    super.declareTools(definitions);
    this.#withSchema ??= new Set();
    for (const { name, schema } of definitions) if ((schema ?? undefined) !== undefined) this.#withSchema.add(name);
  }

  override async inspect(call: ToolCall): Promise<Decision> {
    const started = performance.now();
    try {
      this.#watch.observer.assertReady?.();
    } catch (error) {
      return this.#unrecorded(call, error);
    }
    return this.tellDecision(await super.inspect(call), call?.input, performance.now() - started);
  }

  override async resolve(decision: Decision, resolution: Resolution): Promise<Decision> {
    return this.tellDecision(await super.resolve(decision, resolution), decision.input);
  }

  override input(text: string, options?: InputOptions): Promise<ScanResult> {
    if (!this.reportsTexts) return super.input(text, options);
    return this.#scan("input", () => super.input(text, options));
  }

  override output(text: string, options?: OutputOptions): Promise<ScanResult> {
    if (!this.reportsTexts) return super.output(text, options);
    return this.#scan("output", () => super.output(text, options));
  }

  override inputStream(options?: Parameters<Run["inputStream"]>[0]): TextStream {
    return this.#watchStream("input", super.inputStream(options));
  }

  override outputStream(options?: OutputOptions): TextStream {
    return this.#watchStream("output", super.outputStream(options));
  }

  override end(): Promise<void> {
    this.stopWaiting(true);
    return super.end();
  }

  async #scan(direction: Direction, scan: () => Promise<ScanResult>): Promise<ScanResult> {
    this.#watch.observer.assertReady?.();
    const result = await scan();
    await this.#tellText(direction, result);
    return result;
  }

  #watchStream(direction: Direction, stream: TextStream): TextStream {
    if (!this.reportsTexts) return stream;
    this.#watch.observer.assertReady?.();
    const end = stream.end.bind(stream);
    stream.end = () => {
      stream.end = end;
      return end().finally(() => this.#tellText(direction, stream.result));
    };
    return stream;
  }

  #tellText(direction: Direction, result: Omit<ScanResult, "text">): void | Promise<void> {
    const details = textDetails(direction, result);
    return details && this.tell(details);
  }

  async #ask(approver: Approver, request: ApprovalRequest, expiry: AbortSignal): Promise<Resolution> {
    if (this.#hasLeft) throw callerLeft();
    const { id, tool, violations } = request;
    const reasons = reasonsOf({ violations });
    this.#leaving ??= new AbortController();
    const signal = AbortSignal.any([expiry, this.#leaving.signal]);
    await this.tell({ type: "approval", action: "ask", tool, reasons, approval: { id, status: "waiting" } });
    return approver(
      { ...request, runId: this.#mask(this.shownId ?? this.runId), domains: domainsIn(violations, this.#vault) },
      signal,
    );
  }

  #callDetails(decision: Omit<Decision, "input">, ms?: number): EventDetails {
    const { action, wouldBe, tool, approval } = decision;
    const isName = typeof tool === "string" && tool.length <= LONGEST_NAME;
    return {
      type: "call",
      action,
      wouldBe,
      tool: isName ? this.conceal(tool) : undefined,
      reasons: reasonsOf(decision),
      approval: approval?.by === undefined ? approval : { ...approval, by: this.#mask(approval.by) },
      unarmed: this.#unarmedFor(tool),
      ms: ms && Math.round(ms * 1000) / 1000,
    };
  }

  #unarmedFor(tool: string): GuardEvent["unarmed"] {
    const unarmed: Layer[] = this.agentId === undefined ? ["behavioral-drift"] : [];
    const hasSchema = this.#withSchema?.has(tool) || this.#services.airlock.registry.find(tool, undefined)?.hasSchema;
    if (!hasSchema) unarmed.push("schema-drift");
    return unarmed.length > 0 ? unarmed : undefined;
  }

  #unrecorded(call: Pick<ToolCall, "tool" | "input">, error: unknown): Decision {
    const hits: Hit[] = [];
    const cause = error instanceof SallyportError ? error.message : "the observer failed";
    this.#services.airlock.rules.report(hits, "inspection-failed", cause);
    const violation = violationOf(hits[0]!, this.conceal);
    const denial: Decision = {
      action: "deny",
      tool: call?.tool,
      input: call?.input,
      violation,
      violations: [violation],
    };
    // An observer that is only slow can still keep this.
    void (async () => this.tell(this.#callDetails(denial)))().catch(() => {});
    return denial;
  }

  #mask(id: string): string {
    return maskId(String(id), this.conceal, this.#services.digest);
  }
}
