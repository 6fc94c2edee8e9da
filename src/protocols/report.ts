import type { Decision } from "../core/decision.ts";
import type { Direction } from "../core/finding.ts";
import type { ScanResult } from "../core/scanning.ts";
import type { UnscannedKind } from "../policy/gateway-schema.ts";

/** What the guard found and decided in one request and its reply. It holds no protected value. */
export class GuardReport {
  /** Counts by type, such as `EMAIL`. */
  readonly findings: Record<Direction, Map<string, number>> = { input: new Map(), output: new Map() };
  /** Scanners that would have blocked, but for shadow mode. */
  readonly wouldBlock = new Set<string>();
  readonly unscanned = new Map<UnscannedKind, number>();
  /** One for each tool call in the reply, without its arguments. */
  readonly decisions: Omit<Decision, "input">[] = [];
  /** Why the reply was cut short, if a scanner blocked it. */
  replyBlocked: string | undefined;
  private sawSecret = false;

  noteScan(direction: Direction, { findings, report }: Omit<ScanResult, "text">): void {
    for (const { kind, type } of findings) {
      count(this.findings[direction], type);
      this.sawSecret ||= kind === "secret" && direction === "input";
    }
    for (const { id, wouldBlock } of report) if (wouldBlock) this.wouldBlock.add(id);
  }

  /** Whether the input held that type of finding. `SECRET` stands for any secret. */
  inputHeld(type: string): boolean {
    return this.findings.input.has(type) || (type === "SECRET" && this.sawSecret);
  }

  noteUnscanned(kind: UnscannedKind): void {
    count(this.unscanned, kind);
  }
}

function count<Key>(counts: Map<Key, number>, key: Key): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}
