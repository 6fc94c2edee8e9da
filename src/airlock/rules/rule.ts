import type { Action } from "../../core/decision.ts";

export interface RuleText {
  /** Unless the policy says otherwise. */
  readonly action: Action;
  readonly score: number;
  /** What was wrong. `{}` stands for a detail of the call, and may be left empty. */
  readonly problem: string;
  /** What would pass. */
  readonly remedy: string;
  /** Neither shadow mode nor the policy can lift it. */
  readonly fixed?: true;
}

const rule =
  (action: Action) =>
  (score: number, problem: string, remedy: string): RuleText => ({ action, score, problem, remedy });

export const denies = rule("deny");
export const asks = rule("ask");
/** For a rule that only `strict`, or the user, turns on. */
export const allows = rule("allow");
export const fixed = (text: RuleText): RuleText => ({ ...text, fixed: true });
