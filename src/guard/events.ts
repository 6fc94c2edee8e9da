import type { Decision, Violation } from "../core/decision.ts";
import type { Direction } from "../core/finding.ts";
import type { GuardEvent, Reason } from "../core/observer.ts";
import type { ScanResult } from "../core/scanning.ts";
import type { Vault } from "../text/vault/vault.ts";

/** An event, short of what every event of a run has. */
export type EventDetails = Omit<GuardEvent, "time" | "policy" | "key" | "run" | "agent">;

const LONGEST_ID = 256;

/** Masking only the value would give two runs one name, so an id that holds one is replaced whole. */
export function maskId(id: string, conceal: (text: string) => string, digest: (text: string) => string): string {
  return id.length <= LONGEST_ID && conceal(id) === id ? id : pseudonymOf(id, digest);
}

export function pseudonymOf(id: string, digest: (text: string) => string): string {
  return `masked-${digest(`id ${id}`).slice(0, 12)}`;
}

export function reasonsOf({
  violation,
  violations = [],
}: Pick<Decision, "violation" | "violations">): Reason[] | undefined {
  const others = violations.filter(({ rule }) => rule !== violation?.rule);
  const all = violation === undefined ? others : [violation, ...others];
  return all.length === 0 ? undefined : all.map(({ layer, rule, score, message }) => ({ layer, rule, score, message }));
}

/** `undefined` for a clean text, of which there is nothing to tell. */
export function textDetails(direction: Direction, result: Omit<ScanResult, "text">): EventDetails | undefined {
  const counts = new Map<string, number>();
  const reasons: Reason[] = [];
  for (const { id, blocked, wouldBlock, counts: found } of result.report) {
    for (const [type, count] of Object.entries(found)) counts.set(type, (counts.get(type) ?? 0) + count);
    if (blocked || wouldBlock) reasons.push({ layer: "text", rule: id, message: blocked ? result.reason : undefined });
  }
  if (counts.size === 0 && reasons.length === 0) return undefined;
  return {
    type: "text",
    action: result.blocked ? "deny" : "allow",
    wouldBe: reasons.length > 0 && !result.blocked ? "deny" : undefined,
    reasons: reasons.length > 0 ? reasons : undefined,
    findings: { [direction]: Object.fromEntries(counts) },
  };
}

/** A placeholder alone gives an approver nothing to judge, and the domain does not say who the person is. */
export function domainsIn(violations: readonly Violation[], vault: Vault): Record<string, string> | undefined {
  const named = vault
    .entries()
    .filter(
      ({ placeholder }) =>
        placeholder.startsWith("[EMAIL_") && violations.some(({ message }) => message.includes(placeholder)),
    );
  const domains = named.flatMap(({ placeholder, value }) => {
    const domain = /@([^@]+)$/.exec(value)?.[1];
    return domain === undefined ? [] : [[placeholder, domain]];
  });
  return domains.length === 0 ? undefined : Object.fromEntries(domains);
}
