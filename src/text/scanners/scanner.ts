import type { Direction, Finding, Role } from "../../core/finding.ts";
import type { Detector } from "../search/detector.ts";
import type { Vault } from "../vault/vault.ts";
import type { Pattern } from "./pattern.ts";
import type { StageLog } from "./report.ts";
import type { Rule } from "./rule.ts";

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

/** Everything that one text's way through the stack depends on. */
export interface PassContext extends ScanContext {
  readonly vault: Vault;
  readonly streamed: boolean;
  /** Escapes a restored value for its surroundings. */
  readonly encode: ((value: string) => string) | undefined;
}

/** One step of the stack at work on one text. A whole text is a single call of `end`. */
export interface Stage {
  push(chunk: string): string;
  end(chunk: string): string | Promise<string>;
}

/** A scanner that is a stage of its own. */
export interface StageScanner {
  readonly id: string;
  readonly direction: ScannerDirection;
  open(context: PassContext, log: StageLog): Stage;
}

/** A scanner that only points at spans. Neighbours in the stack share one pass and one rewrite. */
export interface SpanScanner {
  readonly id: string;
  readonly direction: ScannerDirection;
  /** It masks on input and restores on output, whether or not it also looks at output. */
  readonly restores: boolean;
  readonly finders: readonly (readonly [Detector | Pattern, Rule])[];
}

export type StackScanner = StageScanner | SpanScanner;

export function appliesTo({ direction }: StackScanner, wanted: Direction): boolean {
  return direction === "both" || direction === wanted;
}
