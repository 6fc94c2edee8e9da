import type { Decision } from "../core/decision.ts";

/** What the agent is told in place of a call that did not run. */
export function refusalNotice({ action, violation }: Omit<Decision, "input">, subject = "This call"): string {
  const { layer, rule, message } = violation!;
  const outcome = action === "ask" ? "needs approval, and was not run" : "was denied";
  return `[Sallyport] ${subject} ${outcome} (${layer}: ${rule}). ${message}`;
}

/** Why a person is asked about a call. The advice on how to do without approval is left out. */
export function approvalNotice({ violation, violations = [violation!] }: Decision): string {
  return `[Sallyport] ${violations.map(({ rule, message }) => `${message} (${rule})`).join(" ")}`;
}

export const isRefusal = (result: unknown): boolean => typeof result === "string" && result.startsWith("[Sallyport] ");
