import type { Direction, Finding, Role } from "./finding.ts";

export type ScannerDirection = Direction | "both";

export interface ScanContext {
  readonly direction: Direction;
  /** Output always has the role `assistant`. */
  readonly role: Role;
}

export interface Verdict {
  /** Replaces the text. */
  text?: string;
  blocked?: boolean;
  /** From 0 to 1. Defaults to 1 if blocked, else 0. */
  risk?: number;
  /** With offsets into the text that this scanner was given. */
  findings?: readonly Omit<Finding, "kind">[];
}

/** A scanner of your own. It sees whole texts, so a stream waits for it unless it has `stream`. */
export interface Scanner {
  readonly id: string;
  /** Defaults to `both`. */
  readonly direction?: ScannerDirection;
  scan(text: string, context: ScanContext): Verdict | undefined | Promise<Verdict | undefined>;
  /**
   * Does the work of `scan` piece by piece. The function returned gets each chunk, and `last` with
   * the final one. Its verdict's `text` is what to release, and offsets count from the first chunk.
   */
  stream?(context: ScanContext): (chunk: string, last: boolean) => Verdict | undefined;
}

/** What one scanner did to one text. It holds no text. */
export interface ScannerReport {
  id: string;
  risk: number;
  blocked: boolean;
  /** Findings by type. */
  counts: Record<string, number>;
  redacted: number;
  restored: number;
  /** It threw, timed out or met a limit. */
  failed?: true;
  /** It would have blocked, but for shadow mode. */
  wouldBlock?: true;
  /** It would have blocked, but the text is history, so a marker took its place. */
  withheld?: true;
  /** With `stack.timings`. Scanners that share a pass each show the time of that pass. */
  ms?: number;
}

export interface ScanResult {
  /** Empty if blocked. */
  text: string;
  blocked: boolean;
  /** The highest risk of any scanner, from 0 to 1. */
  risk: number;
  findings: Finding[];
  /** One entry for each scanner that ran, in the order they ran. */
  report: ScannerReport[];
  /** If blocked: which scanner did it, and why. */
  reason?: string;
}
