import { createHash } from "node:crypto";
import { Airlock, type ToolCoverage } from "../airlock/airlock.ts";
import { canonicalJson } from "../core/canonical-json.ts";
import type { ToolDefinition } from "../core/decision.ts";
import type { Finding } from "../core/finding.ts";
import { MemoryStore } from "../core/memory-store.ts";
import type { Observer } from "../core/observer.ts";
import type { Store } from "../core/store.ts";
import { PolicyError, suggest } from "../policy/problems.ts";
import { resolvePolicy } from "../policy/resolve.ts";
import type { Policy, PresetName, ResolvedPolicy } from "../policy/schema.ts";
import type { Stack } from "../text/scanners/stack.ts";
import { PlaceholderKey } from "../text/vault/placeholder.ts";
import { Vault } from "../text/vault/vault.ts";
import type { Approver } from "./approvals.ts";
import { buildStack, STACK_OPTION_NAMES, type StackCode } from "./build-stack.ts";
import { ObservedRun, type Watch } from "./observed-run.ts";
import { assertText, Run, type RunOptions } from "./run.ts";
import type { ToolServices } from "./run-tools.ts";

export interface GuardOptions extends StackCode {
  /**
   * Keys the hashes in placeholders; 32 characters or more. Random unless given. Give one to have the
   * same placeholders in every process.
   */
  key?: string;
  /** Holds spend, loop counts and baselines. In memory unless given. */
  store?: Store;
  /** Asks a person about a call, while `inspect` waits. Without one, `ask` comes back at once. */
  approver?: Approver;
  /** Is told of each decision, and of each text in which something was found. An audit log is one. */
  observer?: Observer;
}

export interface GuardStats {
  /** Runs that have made a call, and have neither ended nor expired. */
  runs: number;
  /** All records of runs, baselines and key budgets. */
  records: number;
}

const OPTION_NAMES = ["key", "store", "approver", "observer", ...STACK_OPTION_NAMES];

/** A policy, ready to use. Make one and share it: it holds nothing about any conversation. */
export class Guard {
  readonly policy: ResolvedPolicy;
  readonly store: Store;
  readonly #tools: ToolServices;
  readonly #stack: Stack;
  readonly #key: PlaceholderKey;
  readonly #watch: Watch | undefined;
  #policyHash: string | undefined;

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
    const localStore = new MemoryStore();
    this.store = options.store ?? localStore;
    const seed = Number.parseInt(this.digest("fingerprints").slice(0, 7), 16);
    this.#tools = {
      airlock: new Airlock(policy, seed, (text, sought) => this.#stack.find(text, sought)),
      store: this.store,
      localStore,
      approver: options.approver,
      approvalSeconds: policy.approvals.timeoutSeconds,
      digest: (text) => this.digest(text),
    };
    this.#watch = options.observer && { observer: options.observer, policyHash: this.policyHash };
  }

  /** Names this policy in events. It is the same in every process, whatever the order of the policy's keys. */
  get policyHash(): string {
    if (this.#policyHash !== undefined) return this.#policyHash;
    // Addresses may hold passwords, and decide nothing.
    const rules = { ...this.policy, store: "", audit: "", approvals: { ...this.policy.approvals, webhook: "" } };
    this.#policyHash = createHash("sha256").update(canonicalJson(rules)).digest("hex").slice(0, 16);
    return this.#policyHash;
  }

  /** Declares a tool for every run, or replaces that version of it. It takes effect at once. */
  registerTool(definition: ToolDefinition): void {
    this.#tools.airlock.registry.add(definition);
  }

  /** Which layers are armed for each registered or listed tool, in a run with that agent's id or with none. */
  coverage({ agentId }: Pick<RunOptions, "agentId"> = {}): ToolCoverage[] {
    return this.#tools.airlock.coverage(agentId !== undefined, undefined);
  }

  async stats(): Promise<GuardStats> {
    const stats = { runs: 0, records: 0 };
    for (const store of new Set([this.store, this.#tools.localStore])) {
      const runs = await store.count("run");
      stats.runs += runs;
      stats.records += runs + (await store.count("baseline")) + (await store.count("spend"));
    }
    return stats;
  }

  /** @internal A keyed hash, in hex, that no placeholder shares. */
  digest(text: string): string {
    return this.#key.digest("\0digest", text);
  }

  /** Finds personal data and secrets, and changes nothing. */
  scan(text: string): Finding[] {
    assertText(text);
    return this.#stack.find(text);
  }

  /** Starts one conversation or task. A run restores only what it redacted itself. */
  run(options: RunOptions = {}): Run {
    const vault = this.#vaultFor(options);
    if (this.#watch === undefined) return new Run(this.#stack, vault, this.#tools, options);
    return new ObservedRun(this.#stack, vault, this.#tools, options, this.#watch);
  }

  /** @internal A run that tries the policy out: it spends nothing, asks nobody and is not recorded. */
  rehearse(options: RunOptions = {}): Run {
    const store = new MemoryStore();
    const services = { ...this.#tools, store, localStore: store, approver: undefined };
    return new Run(this.#stack, this.#vaultFor(options), services, options);
  }

  #vaultFor({ scope = "", redactOnly = false }: RunOptions): Vault {
    return new Vault({ key: this.#key, scope, forgetful: redactOnly });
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
  const resolved = resolvePolicy(policy);
  assertServed(resolved, options);
  return new Guard(resolved, options);
}

/** A guard opens nothing itself. One that ignored these settings would count and record less than it seems to. */
function assertServed({ store = "memory", audit = "off", approvals }: ResolvedPolicy, options: GuardOptions): void {
  const lacking = [
    store !== "memory" && !options.store && ["store", "store", "openStore in sallyport/stores"],
    audit !== "off" && !options.observer && ["audit", "observer", "openAuditLog in sallyport/audit"],
    approvals.wait && !options.approver && ["approvals.wait", "approver", "ApprovalQueue in sallyport/stores"],
  ].filter((each) => each !== false);
  if (lacking.length === 0) return;
  throw new PolicyError(
    lacking.map(([key, option, source]) => ({
      path: key!.split("."),
      message: `It needs the option "${option}" of createGuard. See ${source}.`,
    })),
  );
}
