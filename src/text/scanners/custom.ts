import { SallyportError } from "../../core/errors.ts";
import type { Scanner, Verdict } from "../../core/scanning.ts";
import type { StageLog } from "./report.ts";
import type { PassContext, Stage, StageScanner } from "./scanner.ts";

const VERDICT_KEYS = ["text", "blocked", "risk", "findings"];

/** Makes a stage of a user's scanner. */
export function customScanner(given: Scanner, timeoutMs: number, mayFail: boolean): StageScanner {
  // What a failed stream step had held could not be recovered, so one that may fail sees whole texts.
  const scanner: Scanner = mayFail ? { id: given.id, direction: given.direction, scan: given.scan.bind(given) } : given;
  return {
    id: scanner.id,
    direction: scanner.direction ?? "both",
    open: (context, log) => new CustomStage(scanner, timeoutMs, context, log),
  };
}

class CustomStage implements Stage {
  private readonly scanner: Scanner;
  private readonly timeoutMs: number;
  private readonly context: PassContext;
  private readonly log: StageLog;
  private step: ReturnType<NonNullable<Scanner["stream"]>> | undefined;
  private held = "";
  private offset = 0;

  constructor(scanner: Scanner, timeoutMs: number, context: PassContext, log: StageLog) {
    this.scanner = scanner;
    this.timeoutMs = timeoutMs;
    this.context = context;
    this.log = log;
  }

  push(chunk: string): string {
    if (this.context.streamed && this.scanner.stream !== undefined) return this.stream(chunk, false);
    this.held += chunk;
    return "";
  }

  end(chunk: string): string | Promise<string> {
    const { direction, role, streamed } = this.context;
    if (streamed && this.scanner.stream !== undefined) return this.stream(chunk, true);
    const text = this.held + chunk;
    const verdict = this.scanner.scan(text, { direction, role });
    if (!isThenable(verdict)) return this.apply(text, verdict);
    return withTimeout(verdict, this.timeoutMs).then((late) => this.apply(text, late));
  }

  private stream(chunk: string, last: boolean): string {
    const { direction, role } = this.context;
    this.step ??= this.scanner.stream?.({ direction, role });
    const verdict = this.step?.(chunk, last);
    // `apply` refuses a promise, but its rejection would still end the process.
    if (isThenable(verdict)) verdict.then(undefined, () => {});
    return this.apply(chunk, verdict);
  }

  private apply(text: string, verdict: Verdict | undefined): string {
    if (verdict !== undefined && !isVerdict(verdict)) {
      throw new SallyportError("BAD_INPUT", "it must return undefined or { text, blocked, risk, findings }");
    }
    const { id } = this.scanner;
    const { text: rewritten = text, blocked = false, risk = Number(blocked), findings = [] } = verdict ?? {};
    for (const { type, start, end } of findings) this.log.found(id, { kind: "custom", type, start, end }, risk);
    const report = this.log.report(id);
    report.risk = Math.max(report.risk, risk);
    if (blocked) this.log.block(id, findings[0] === undefined ? "it refused the text" : `it found ${findings[0].type}`);
    if (rewritten !== text) this.logChange(text, rewritten);
    this.offset += text.length;
    return rewritten;
  }

  /** All we can know is which start and end the two texts share. */
  private logChange(before: string, after: string): void {
    const shortest = Math.min(before.length, after.length);
    let head = 0;
    while (head < shortest && before[head] === after[head]) head++;
    let tail = 0;
    while (tail < shortest - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
    this.log.replaced(this.offset + head, this.offset + before.length - tail, after.length - head - tail);
  }
}

function isThenable<T>(value: T | Promise<T>): value is Promise<T> {
  return typeof (value as Promise<T> | undefined)?.then === "function";
}

/** A mistake such as `false` or `{ block: true }` must not read as "clean". */
function isVerdict(verdict: Verdict): boolean {
  if (typeof verdict !== "object" || verdict === null || isThenable(verdict)) return false;
  const { text = "", blocked = false, risk = 0 } = verdict;
  const known = Object.keys(verdict).every((key) => VERDICT_KEYS.includes(key));
  return known && typeof text === "string" && typeof blocked === "boolean" && risk >= 0 && risk <= 1;
}

function withTimeout<T>(work: Promise<T>, timeoutMs: number): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () => reject(new SallyportError("LIMIT_EXCEEDED", `it took over ${timeoutMs} ms`)),
      timeoutMs,
    );
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
