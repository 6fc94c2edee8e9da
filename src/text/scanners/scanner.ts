import type { Direction } from "../../core/finding.ts";
import type { SpanModel } from "../../core/plugins.ts";
import type { ScanContext, ScannerDirection } from "../../core/scanning.ts";
import type { Detector } from "../search/detector.ts";
import type { Vault } from "../vault/vault.ts";
import type { Pattern } from "./pattern.ts";
import type { StageLog } from "./report.ts";
import type { Rule } from "./rule.ts";

/** Everything that one text's way through the stack depends on. */
export interface PassContext extends ScanContext {
  readonly vault: Vault;
  readonly streamed: boolean;
  /** The text is JSON, and must stay valid. */
  readonly json: boolean;
  /** Escapes a restored value for its surroundings. */
  readonly encode: ((value: string) => string) | undefined;
  /** The text is of an earlier turn. If it would be blocked, a marker takes its place. */
  readonly history?: boolean;
}

/** One step of the stack at work on one text. A whole text is a single call of `end`, unless it is very long. */
export interface Stage {
  push(chunk: string): string;
  end(chunk: string): string | Promise<string>;
}

export const PASS_THROUGH: Stage = { push: (chunk) => chunk, end: (chunk) => chunk };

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
  /** Finds spans too, but needs the whole text and some time. */
  readonly model?: readonly [SpanModel, Rule];
}

export type StackScanner = StageScanner | SpanScanner;

export function appliesTo({ direction }: StackScanner, wanted: Direction): boolean {
  return direction === "both" || direction === wanted;
}
