import type { Scanner } from "../core/scanning.ts";
import { PolicyError, type Problem, suggest } from "../policy/problems.ts";
import type { ResolvedPolicy } from "../policy/schema.ts";
import { customScanner } from "../text/scanners/custom.ts";
import { injectionScanner } from "../text/scanners/injection.ts";
import { invisibleScanner } from "../text/scanners/invisible.ts";
import { Pattern } from "../text/scanners/pattern.ts";
import type { StackScanner } from "../text/scanners/scanner.ts";
import { banScanner, piiScanner, regexScanner, secretScanner } from "../text/scanners/span-scanners.ts";
import { Stack } from "../text/scanners/stack.ts";
import { tokenLimitScanner } from "../text/scanners/token-limit.ts";

/** The parts of a stack that are code, and so cannot be in a policy file. */
export interface StackCode {
  /** Your own scanners. They run after the built-in ones, unless `stack.order` says otherwise. */
  scanners?: readonly Scanner[];
  /** For the token limit, in place of the estimate. */
  countTokens?: (text: string) => number;
}

export const STACK_OPTION_NAMES: readonly (keyof StackCode)[] = ["scanners", "countTokens"];

const BUILT_IN_IDS = ["invisible", "pii", "secrets", "regex", "banSubstrings", "banTopics", "injection", "tokenLimit"];

export function buildStack(policy: ResolvedPolicy, { scanners: own = [], countTokens }: StackCode): Stack {
  const { order, timeoutMs, ...options } = policy.stack;
  const problems = [...ownScannerProblems(own), ...referenceProblems(policy, own)];
  if (problems.length > 0) throw new PolicyError(problems);
  const scanners = [
    ...builtInScanners(policy, countTokens),
    ...own.map((scanner) => customScanner(scanner, timeoutMs, options.mayFail.includes(scanner.id))),
  ];
  const place = ({ id }: StackScanner) => (order.includes(id) ? order.indexOf(id) : order.length);
  return new Stack(
    scanners.sort((a, b) => place(a) - place(b)),
    { ...options, shadow: policy.mode === "shadow" },
  );
}

function* builtInScanners(
  { scanners }: ResolvedPolicy,
  countTokens: StackCode["countTokens"],
): Generator<StackScanner> {
  const { invisible, pii, secrets, regex, banSubstrings, banTopics, injection, tokenLimit } = scanners;
  if (invisible.enabled) yield invisibleScanner(invisible);
  if (pii.enabled) yield piiScanner(pii);
  if (secrets.enabled) yield secretScanner(secrets);
  if (regex?.enabled) {
    const patterns = regex.patterns.map(({ label, pattern, ignoreCase, restore }) => ({
      pattern: new Pattern(label, pattern, ignoreCase),
      restore,
    }));
    yield regexScanner(patterns, regex.direction);
  }
  if (banSubstrings?.enabled) {
    const phrases = banSubstrings.values.map((value) => [value, "BANNED_SUBSTRING"] as const);
    yield banScanner({ ...banSubstrings, id: "banSubstrings", phrases, wholeWords: false });
  }
  if (banTopics?.enabled) {
    const phrases = Object.entries(banTopics.topics).flatMap(([topic, words]) =>
      words.map((word) => [word, topic] as const),
    );
    yield banScanner({ ...banTopics, id: "banTopics", phrases, action: "block", ignoreCase: true, wholeWords: true });
  }
  // After masking, so that removing a passage cannot part a value from the label that reveals it.
  if (injection.enabled) yield injectionScanner(injection);
  if (tokenLimit?.enabled) yield tokenLimitScanner({ ...tokenLimit, countTokens });
}

function* ownScannerProblems(own: readonly Scanner[]): Generator<Problem> {
  const taken = new Set(BUILT_IN_IDS);
  for (const [index, { id, scan, direction = "both" }] of own.entries()) {
    const path = ["options", "scanners", index];
    if (typeof id !== "string" || typeof scan !== "function")
      yield { path, message: "A scanner needs an id and a scan function." };
    else if (taken.has(id)) yield { path, message: `Another scanner has the id "${id}".` };
    else if (!["input", "output", "both"].includes(direction))
      yield { path, message: "Its direction must be input, output or both." };
    taken.add(id);
  }
}

function* referenceProblems({ stack }: ResolvedPolicy, own: readonly Scanner[]): Generator<Problem> {
  const ownIds = own.map(({ id }) => id);
  const allIds = [...BUILT_IN_IDS, ...ownIds];
  for (const [index, id] of stack.order.entries()) {
    if (!allIds.includes(id))
      yield { path: ["stack", "order", index], message: `There is no such scanner. ${suggest(id, allIds)}` };
  }
  for (const [index, id] of stack.mayFail.entries()) {
    const choices = ["tokenLimit", ...ownIds];
    if (!choices.includes(id)) {
      yield {
        path: ["stack", "mayFail", index],
        message: `Only the token limit and your own scanners may fail. ${suggest(id, choices)}`,
      };
    }
  }
}
