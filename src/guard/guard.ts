import type { Finding } from "../core/finding.ts";
import { PolicyError, suggest } from "../policy/problems.ts";
import { resolvePolicy } from "../policy/resolve.ts";
import type { Policy, PresetName, ResolvedPolicy } from "../policy/schema.ts";
import type { Stack } from "../text/scanners/stack.ts";
import { PlaceholderKey } from "../text/vault/placeholder.ts";
import { Vault } from "../text/vault/vault.ts";
import { buildStack, STACK_OPTION_NAMES, type StackCode } from "./build-stack.ts";
import { assertText, Run, type RunOptions } from "./run.ts";

export interface GuardOptions extends StackCode {
  /**
   * Keys the hashes in placeholders; 32 characters or more. Random unless given. Give one to have the
   * same placeholders in every process.
   */
  key?: string;
}

const OPTION_NAMES = ["key", ...STACK_OPTION_NAMES];

/** A policy, ready to use. Make one and share it: it holds nothing about any conversation. */
export class Guard {
  readonly policy: ResolvedPolicy;
  readonly #stack: Stack;
  readonly #key: PlaceholderKey;

  /** @internal */
  constructor(policy: ResolvedPolicy, options: GuardOptions) {
    const unknown = Object.keys(options).find((name) => !OPTION_NAMES.includes(name));
    if (unknown !== undefined) {
      throw new PolicyError([
        { path: ["options", unknown], message: `Unknown key. ${suggest(unknown, OPTION_NAMES)}` },
      ]);
    }
    this.policy = policy;
    this.#stack = buildStack(policy, options);
    this.#key = new PlaceholderKey(options.key);
  }

  /** Finds personal data and secrets, and changes nothing. */
  scan(text: string): Finding[] {
    assertText(text);
    return this.#stack.find(text);
  }

  /** Starts one conversation or task. A run restores only what it redacted itself. */
  run(options: RunOptions = {}): Run {
    const vault = new Vault({ key: this.#key, scope: options.scope ?? "", forgetful: options.redactOnly ?? false });
    return new Run(this.#stack, vault, options);
  }
}

/**
 * Makes a guard from a policy or the name of a preset. Throws a `PolicyError` on a bad one.
 *
 * @example
 * const run = createGuard().run();
 * const { text } = await run.input("Write to ida@example.org"); // "Write to [EMAIL_3fa9c1d27e]"
 */
export function createGuard(policy: Policy | PresetName = "default", options: GuardOptions = {}): Guard {
  return new Guard(resolvePolicy(policy), options);
}
