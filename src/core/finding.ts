export type FindingKind = "pii" | "secret" | "injection" | "invisible" | "banned" | "custom";

/** Where something was found. It never holds the text itself, so it is safe to log. */
export interface Finding {
  kind: FindingKind;
  /** Such as `EMAIL` or `GITHUB_TOKEN`. */
  type: string;
  /** UTF-16 offset into the text that was given. */
  start: number;
  /** Exclusive. */
  end: number;
}

export type Role = "user" | "system" | "assistant" | "tool";
export const ROLES: readonly Role[] = ["user", "system", "assistant", "tool"];

/** `input` goes to the model; `output` comes from it. */
export type Direction = "input" | "output";
