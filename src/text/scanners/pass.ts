import { SallyportError } from "../../core/errors.ts";
import type { Finding } from "../../core/finding.ts";
import type { ScannerReport, ScanResult } from "../../core/scanning.ts";
import { byStart, sortIfNeeded } from "./ranges.ts";
import { StageLog, type Tally } from "./report.ts";
import { PASS_THROUGH, type PassContext, type Stage } from "./scanner.ts";
import { endsInHalfPair, flattened, inSlices, LONG_TEXT } from "./slices.ts";

export interface Step {
  readonly ids: readonly string[];
  open(context: PassContext, log: StageLog): Stage;
}

export interface StackOptions {
  readonly shadow: boolean;
  /** After a block, run the remaining scanners too, for the report. */
  readonly runAll: boolean;
  readonly mayFail: readonly string[];
  readonly timings: boolean;
}

interface Running {
  stage: Stage;
  readonly log: StageLog;
  readonly mayFail: boolean;
  /** For a stage that may fail: what it was given and has not passed on. */
  unreleased: string;
}

const WITHHELD_MARKER = "[withheld: this text was blocked]";
const DISCARD: Stage = { push: () => "", end: () => "" };

/** One text's way through the stack, whole or in chunks. */
export class Pass implements Tally {
  readonly findings: Finding[] | undefined;
  readonly shadow: boolean;
  reason: string | undefined;
  private readonly steps: readonly Step[];
  private readonly options: StackOptions;
  private readonly context: PassContext;
  private readonly running: Running[] = [];
  /** The first half of a surrogate pair, which no stage should see alone. */
  private halfPair = "";

  constructor(steps: readonly Step[], options: StackOptions, context: PassContext, keepFindings: boolean) {
    this.steps = steps;
    this.options = options;
    this.context = context;
    this.shadow = options.shadow;
    this.findings = keepFindings ? [] : undefined;
  }

  push(chunk: string): string {
    let text = this.afterHalfPair(chunk);
    if (endsInHalfPair(text, text.length)) {
      this.halfPair = text.slice(-1);
      text = text.slice(0, -1);
    }
    for (let index = 0; index < this.steps.length && text !== "" && !this.stopped; index++) {
      text = this.run(index, text, false) as string;
    }
    return this.reason === undefined ? text : "";
  }

  /** Gives a promise only if a scanner does, or the text is very long. The result's text is what had not been released. */
  end(chunk: string, firstStep = 0): ScanResult | Promise<ScanResult> {
    let text = this.afterHalfPair(chunk);
    for (let index = firstStep; index < this.steps.length && !this.stopped; index++) {
      const next = text.length > LONG_TEXT ? this.runInSlices(index, text) : this.run(index, text, true);
      if (typeof next !== "string") return next.then((late) => this.end(late, index + 1));
      text = next;
    }
    const result = this.result(text);
    return result.blocked && this.context.history && !this.context.streamed ? withheld(result) : result;
  }

  result(text: string): ScanResult {
    const report: ScannerReport[] = [];
    let risk = 0;
    for (const { log } of this.running) {
      for (const entry of log.reports) {
        report.push(entry);
        risk = Math.max(risk, entry.risk);
      }
    }
    const findings = sortIfNeeded(this.findings ?? [], byStart);
    const { reason } = this;
    return reason === undefined
      ? { text, blocked: false, risk, findings, report }
      : { text: "", blocked: true, risk, findings, report, reason };
  }

  private afterHalfPair(chunk: string): string {
    const { halfPair } = this;
    if (halfPair.length === 0) return chunk;
    this.halfPair = "";
    return halfPair + chunk;
  }

  private get stopped(): boolean {
    return this.reason !== undefined && !this.options.runAll;
  }

  private run(index: number, text: string, last: boolean): string | Promise<string> {
    const running = this.running[index] ?? this.open(index);
    const started = this.options.timings ? performance.now() : 0;
    if (running.mayFail) running.unreleased += text;
    try {
      const result = last ? running.stage.end(text) : running.stage.push(text);
      if (typeof result === "string") return this.ran(running, started, result);
      return result.catch((error) => this.failed(running, error)).then((late) => this.ran(running, started, late));
    } catch (error) {
      return this.ran(running, started, this.failed(running, error));
    }
  }

  /** One step finishes the text before the next sees any, so a block stops the stack where it would with no pauses. */
  private async runInSlices(index: number, text: string): Promise<string> {
    let done = "";
    await inSlices(text, (slice) => {
      done += this.run(index, slice, false);
    });
    done += await this.run(index, "", true);
    return this.running[index]!.stage === DISCARD ? "" : flattened(done);
  }

  private open(index: number): Running {
    const step = this.steps[index]!;
    const log = new StageLog(step.ids, this, this.running.at(-1)?.log);
    const mayFail = this.options.mayFail.includes(step.ids[0]!);
    const running = { stage: step.open(this.context, log), log, mayFail, unreleased: "" };
    this.running.push(running);
    return running;
  }

  private ran(running: Running, started: number, result: string): string {
    if (running.mayFail && result !== "") running.unreleased = "";
    if (this.options.timings) {
      const elapsed = performance.now() - started;
      for (const report of running.log.reports) report.ms = (report.ms ?? 0) + elapsed;
    }
    return result;
  }

  private failed(running: Running, error: unknown): string {
    // Anyone else's message could quote the text.
    const why =
      error instanceof SallyportError ? error.message : `it threw ${error instanceof Error ? error.name : "a value"}`;
    running.log.fail(why, running.mayFail);
    running.stage = running.mayFail ? PASS_THROUGH : DISCARD;
    return running.unreleased;
  }
}

/** Clients resend a blocked turn, and refusing it again would end the conversation. A failure may pass, so it still blocks. */
function withheld(result: ScanResult): ScanResult {
  const { risk, findings, report } = result;
  if (report.some(({ failed, blocked }) => failed && blocked)) return result;
  const entries = report.map((entry) =>
    entry.blocked ? { ...entry, blocked: false, withheld: true as const } : entry,
  );
  return { text: WITHHELD_MARKER, blocked: false, risk, findings, report: entries };
}
