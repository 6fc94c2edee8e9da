import type { Finding } from "../../core/finding.ts";
import type { ScannerReport } from "../../core/scanning.ts";
import { Edits } from "./edits.ts";

/** What all the stages of one text have found. */
export interface Tally {
  readonly findings: Finding[] | undefined;
  readonly shadow: boolean;
  /** Why the text is blocked, if it is. */
  reason: string | undefined;
}

/** Where a stage says what it did. Offsets are into the text that the stage was given. */
export class StageLog {
  readonly reports: ScannerReport[];
  private readonly tally: Tally;
  private readonly previous: StageLog | undefined;
  private edits: Edits | undefined;

  constructor(ids: readonly string[], tally: Tally, previous: StageLog | undefined) {
    this.reports = ids.map((id) => ({ id, risk: 0, blocked: false, counts: {}, redacted: 0, restored: 0 }));
    this.tally = tally;
    this.previous = previous;
  }

  /** A value restored on behalf of a scanner in another stage is put down to this stage's first. */
  report(scanner: string): ScannerReport {
    for (const report of this.reports) if (report.id === scanner) return report;
    return this.reports[0]!;
  }

  found(scanner: string, finding: Finding, risk: number): ScannerReport {
    const report = this.report(scanner);
    const { counts } = report;
    counts[finding.type] = (Object.hasOwn(counts, finding.type) ? counts[finding.type]! : 0) + 1;
    report.risk = Math.max(report.risk, risk);
    if (this.tally.findings === undefined) return report;
    for (let log = this.previous; log !== undefined; log = log.previous) {
      if (log.edits === undefined) continue;
      finding.start = log.edits.originalStart(finding.start);
      finding.end = log.edits.originalEnd(finding.end);
    }
    this.tally.findings.push(finding);
    return report;
  }

  replaced(start: number, end: number, newLength: number): void {
    if (this.tally.findings === undefined) return;
    this.edits ??= new Edits();
    this.edits.add(start, end, newLength);
  }

  block(scanner: string, why: string): void {
    if (this.tally.shadow) this.report(scanner).wouldBlock = true;
    else this.stop(this.report(scanner), why);
  }

  /** A failure blocks in shadow mode too, since the text may then hold what should be masked. */
  fail(why: string, tolerated: boolean): void {
    for (const report of this.reports) {
      report.failed = true;
      if (tolerated) continue;
      report.risk = 1;
      this.stop(report, `it failed: ${why}`);
    }
  }

  private stop(report: ScannerReport, why: string): void {
    report.blocked = true;
    this.tally.reason ??= `Blocked by the scanner "${report.id}": ${why}`;
  }
}
