import type { Plugins } from "../core/plugins.ts";
import type { Scanner } from "../core/scanning.ts";
import { PolicyError, type Problem, suggest } from "../policy/problems.ts";
import type { ResolvedPolicy } from "../policy/schema.ts";
import { customScanner } from "../text/scanners/custom.ts";
import { injectionModelScanner, injectionScanner } from "../text/scanners/injection.ts";
import { invisibleScanner } from "../text/scanners/invisible.ts";
import { Pattern } from "../text/scanners/pattern.ts";
import type { StackScanner } from "../text/scanners/scanner.ts";
import { banScanner, nameScanner, piiScanner, regexScanner, secretScanner } from "../text/scanners/span-scanners.ts";
import { Stack } from "../text/scanners/stack.ts";
import { tokenLimitScanner } from "../text/scanners/token-limit.ts";

/** The parts of a stack that are code, and so cannot be in a policy file. */
export interface StackCode {
  /** Your own scanners. They run after the built-in ones, unless `stack.order` says otherwise. */
  scanners?: readonly Scanner[];
  /** For the token limit, in place of the estimate. */
  countTokens?: (text: string) => number;
  /** The models and WebAssembly guards that the policy names, from `loadPlugins` in `sallyport/plugins`. */
  plugins?: Plugins;
}

export const STACK_OPTION_NAMES: readonly (keyof StackCode)[] = ["scanners", "countTokens", "plugins"];

const BUILT_IN_IDS = [
  "invisible",
  "pii",
  "secrets",
  "names",
  "regex",
  "banSubstrings",
  "banTopics",
  "injection",
  "injectionModel",
  "tokenLimit",
];

export function buildStack(policy: ResolvedPolicy, code: StackCode): Stack {
  const { scanners: own = [], plugins = {} } = code;
  const { order, timeoutMs, ...options } = policy.stack;
  const problems = [
    ...ownScannerProblems(policy, own),
    ...referenceProblems(policy, own),
    ...pluginProblems(policy, plugins),
  ];
  if (problems.length > 0) throw new PolicyError(problems);
  const custom = (scanner: Scanner, limitMs: number) =>
    customScanner(scanner, limitMs, options.mayFail.includes(scanner.id));
  const scanners = [
    ...builtInScanners(policy, code),
    // A guard's own limit is on its work. The stack's is left for waiting its turn.
    ...policy.scanners.wasm.map((guard) => custom(wasmGuard(plugins, guard.id)!, guard.timeoutMs + timeoutMs)),
    ...own.map((scanner) => custom(scanner, timeoutMs)),
  ];
  const place = ({ id }: StackScanner) => (order.includes(id) ? order.indexOf(id) : order.length);
  return new Stack(
    scanners.sort((a, b) => place(a) - place(b)),
    { ...options, shadow: policy.mode === "shadow" },
  );
}

const wasmGuard = ({ wasm }: Plugins, id: string) => wasm?.find((guard) => guard.id === id);

function* builtInScanners({ scanners }: ResolvedPolicy, { countTokens, plugins }: StackCode): Generator<StackScanner> {
  const { invisible, pii, secrets, names, regex, banSubstrings, banTopics, injection, injectionModel, tokenLimit } =
    scanners;
  if (invisible.enabled) yield invisibleScanner(invisible);
  if (pii.enabled) yield piiScanner(pii);
  if (secrets.enabled) yield secretScanner(secrets);
  if (names?.enabled) yield nameScanner(names, plugins!.names!);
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
  if (injectionModel?.enabled) yield injectionModelScanner(injectionModel, plugins!.injectionModel!);
  if (tokenLimit?.enabled) yield tokenLimitScanner({ ...tokenLimit, countTokens });
}

function* pluginProblems({ scanners }: ResolvedPolicy, plugins: Plugins): Generator<Problem> {
  const message =
    'It is not loaded. Use createGuard(policy, { plugins: await loadPlugins(policy) }), from "sallyport/plugins".';
  for (const key of ["names", "injectionModel"] as const) {
    if (scanners[key]?.enabled && plugins[key] === undefined) yield { path: ["scanners", key], message };
  }
  for (const [index, { id }] of scanners.wasm.entries()) {
    if (wasmGuard(plugins, id) === undefined) yield { path: ["scanners", "wasm", index], message };
  }
}

function* ownScannerProblems({ scanners }: ResolvedPolicy, own: readonly Scanner[]): Generator<Problem> {
  const taken = new Set(BUILT_IN_IDS);
  for (const [index, { id }] of scanners.wasm.entries()) {
    if (taken.has(id))
      yield { path: ["scanners", "wasm", index, "id"], message: `Another scanner has the id "${id}".` };
    taken.add(id);
  }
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

function* referenceProblems({ stack, scanners }: ResolvedPolicy, own: readonly Scanner[]): Generator<Problem> {
  const ownIds = [...scanners.wasm, ...own].map(({ id }) => id);
  const allIds = [...BUILT_IN_IDS, ...ownIds];
  for (const [index, id] of stack.order.entries()) {
    if (!allIds.includes(id))
      yield { path: ["stack", "order", index], message: `There is no such scanner. ${suggest(id, allIds)}` };
  }
  for (const [index, id] of stack.mayFail.entries()) {
    const choices = ["tokenLimit", "injectionModel", ...ownIds];
    if (!choices.includes(id)) {
      yield {
        path: ["stack", "mayFail", index],
        message: `Only the token limit, the injection model, WebAssembly guards and your own scanners may fail. ${suggest(id, choices)}`,
      };
    }
  }
}
