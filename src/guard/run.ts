import { randomUUID } from "node:crypto";
import type { ToolCoverage } from "../airlock/airlock.ts";
import type { Decision, Outcome, PastCall, ToolCall, ToolDefinition, Violation } from "../core/decision.ts";
import { SallyportError } from "../core/errors.ts";
import { type Direction, ROLES, type Role } from "../core/finding.ts";
import type { ScanResult } from "../core/scanning.ts";
import { Flow } from "../flow/flow.ts";
import type { SavedProvenance } from "../flow/provenance.ts";
import type { Pass } from "../text/scanners/pass.ts";
import { inSlices, LONG_TEXT, pause } from "../text/scanners/slices.ts";
import type { Stack } from "../text/scanners/stack.ts";
import type { SavedVault, Vault } from "../text/vault/vault.ts";
import type { Resolution } from "./approvals.ts";
import { conceal, mapStrings, withPlaceholders } from "./conceal.ts";
import { keepJsonValid } from "./json-text.ts";
import { RunTools, type ToolServices } from "./run-tools.ts";
import { TextQueue } from "./text-queue.ts";
import { TextStream } from "./text-stream.ts";
import { type GuardedTool, wrapTool } from "./wrap-tool.ts";

export interface RunOptions {
  /** Runs with the same id and scope share their budget and loop counts. */
  runId?: string;
  /** Arms behavioural drift. */
  agentId?: string;
  /** The folders that the agent works in, unless the policy names them. */
  workspace?: readonly string[];
  /** Runs in different scopes, such as tenants, get different placeholders for the same value. */
  scope?: string;
  /** For text of any size that will not be restored: memory stays constant, and streams list no findings. */
  redactOnly?: boolean;
}

/** With `json`, the text is a JSON document and stays a valid one. */
export type TextFormat = "text" | "json";

export interface InputOptions {
  /** Defaults to `user`. */
  role?: Role;
  format?: TextFormat;
  /** For the role `tool`: the call that gave this result, with the arguments that it ran with. */
  call?: Pick<ToolCall, "tool" | "input">;
  /** The text is from an earlier turn. */
  history?: boolean;
}

/** What a run has masked and learned. It holds the originals, so encrypt it. */
export interface SavedRun {
  readonly version: 1;
  readonly vault: SavedVault;
  readonly provenance: SavedProvenance;
}

export interface OutputOptions {
  format?: TextFormat;
  /** Escapes each restored value for its surroundings, such as HTML. */
  encode?: (value: string) => string;
}

/** Where a text for the model came from. */
interface Origin extends Pick<InputOptions, "call"> {
  readonly role: Role;
}

/** Guarding an empty text takes about as long as guarding this many characters more. */
const COST_OF_A_TEXT = 256;

export function assertText(text: unknown): asserts text is string {
  if (typeof text !== "string")
    throw new SallyportError("BAD_INPUT", `Expected a string, but got ${text === null ? "null" : typeof text}.`);
}

/** One conversation or task, with the values that it has masked. */
export class Run {
  readonly agentId: string | undefined;
  readonly #stack: Stack;
  readonly #vault: Vault;
  readonly #redactOnly: boolean;
  readonly #services: ToolServices;
  readonly #options: RunOptions;
  readonly #flow: Flow;
  readonly #queue = new TextQueue();
  /** Characters guarded since the last pause. */
  #unpaused = 0;
  #openedTools: RunTools | undefined;
  #hadUserTurn = false;
  #runId: string | undefined;
  #ended = false;

  /** @internal */
  constructor(stack: Stack, vault: Vault, services: ToolServices, options: RunOptions) {
    const { runId, agentId, redactOnly = false } = options;
    this.#services = services;
    this.#options = options;
    this.#flow = new Flow(services.airlock, vault);
    this.agentId = agentId;
    this.#stack = stack;
    this.#vault = vault;
    this.#redactOnly = redactOnly;
    this.#runId = runId;
  }

  get runId(): string {
    this.#runId ??= randomUUID();
    return this.#runId;
  }

  /** Guards text on its way to the model. Check `blocked` before sending it. */
  async input(text: string, { role = "user", format, history, call }: InputOptions = {}): Promise<ScanResult> {
    const pass = this.#open("input", role, false, format, undefined, history);
    return this.#whole(text, pass, format, { role, call });
  }

  /** Guards text from the model, and puts the personal data back. */
  async output(text: string, { format, encode }: OutputOptions = {}): Promise<ScanResult> {
    return this.#whole(text, this.#open("output", "assistant", false, format, encode), format);
  }

  inputStream({ role = "user", call }: Pick<InputOptions, "role" | "call"> = {}): TextStream {
    const pass = this.#open("input", role, true);
    const source = pass.findings && this.#flow.read(role, "", pass.findings, call);
    const accept = (chunk: string): void => {
      this.#accept(chunk);
      if (source !== undefined) this.#flow.provenance.append(source, chunk);
    };
    return new TextStream(pass, accept, this.#trusts(role) ? (text) => this.#vault.links.trust(text) : undefined);
  }

  outputStream({ format, encode }: OutputOptions = {}): TextStream {
    return new TextStream(this.#open("output", "assistant", true, format, encode), (chunk) => this.#accept(chunk));
  }

  /** Declares tools for this run alone, as a request or an MCP listing does. */
  declareTools(definitions: readonly ToolDefinition[]): void {
    this.#tools.declare(definitions);
  }

  /** Judges a tool call, and if it may run, reserves its cost. Run it only on `allow`, with `decision.input`. */
  async inspect(call: ToolCall): Promise<Decision> {
    return this.#tools.inspect(call);
  }

  /** Answers a decision of `ask`, once, and gives the decision to act on. */
  async resolve(decision: Decision, resolution: Resolution): Promise<Decision> {
    return this.#tools.questions.answer(decision, resolution);
  }

  /** @internal The decision as it would be if approved, for a host that asks the person itself. Observers see only the ask. */
  async handOver(decision: Decision): Promise<Decision> {
    return this.#tools.questions.answer(decision, { approved: true, by: "the host" });
  }

  /** Settles an allowed call, once, with its real cost and its result. */
  async record(decision: Decision, outcome: Outcome = {}): Promise<void> {
    return this.#tools.inspector.record(decision, outcome);
  }

  /**
   * Declares a tool function and guards it: inspect, run, record, and scan the result. A call that may not
   * run rejects with a `ToolRefusedError`.
   */
  wrapTool<Input, Result, Rest extends unknown[]>(
    tool: string | GuardedTool<Input, Awaited<Result>>,
    execute: (input: Input, ...rest: Rest) => Result,
  ): (input: Input, ...rest: Rest) => Promise<Awaited<Result>> {
    const definition = typeof tool === "string" ? { name: tool } : tool;
    this.declareTools([definition]);
    return wrapTool(this, definition, execute);
  }

  /** Tells the run of the calls since the last user turn, where it did not inspect them itself. */
  async recall(calls: readonly PastCall[]): Promise<void> {
    this.#tools.inspector.recall(calls);
  }

  /** Before a call of a model: the reason not to make it, if a budget is spent. */
  async checkBudget(): Promise<Violation | undefined> {
    return this.#tools.inspector.checkBudget();
  }

  /** Counts a model's usage toward the budgets. */
  async spend(usage: Pick<Outcome, "tokens" | "costCents">): Promise<void> {
    return this.#tools.inspector.spend(usage);
  }

  /** Which layers are armed for each tool in this run. */
  coverage(): ToolCoverage[] {
    return this.#tools.coverage();
  }

  /** @internal Arguments as the model would have written them, had it seen only placeholders. */
  masked(input: unknown): unknown {
    return mapStrings(input, (text) => withPlaceholders(text, this.#vault));
  }

  /** For history that is held elsewhere, and so cannot rebuild the vault. */
  exportVault(): SavedRun {
    return { version: 1, vault: this.#vault.export(), provenance: this.#flow.provenance.export() };
  }

  /** The guard's key and the run's scope must be those of the run that exported it. */
  importVault({ vault, provenance }: SavedRun): void {
    this.#vault.import(vault);
    this.#flow.provenance.import(provenance);
  }

  /**
   * Drops the originals and the run's counts. JavaScript cannot wipe a string, so the originals stay in memory
   * until collected.
   */
  async end(): Promise<void> {
    if (this.#ended) return;
    const hasRecords = this.#openedTools !== undefined || this.#options.runId !== undefined;
    const tools = hasRecords ? this.#tools : undefined;
    this.#ended = true;
    if (this.#queue.pending !== undefined) await this.#queue.pending;
    this.#vault.clear();
    this.#flow.clear();
    await tools?.ledger.clear();
  }

  get #tools(): RunTools {
    this.#accept("");
    if (this.#openedTools === undefined) {
      const { runId, agentId, scope = "", workspace } = this.#options;
      const identity = { runId: this.runId, named: runId !== undefined, agentId, scope, workspace };
      const concealText = (text: string) => conceal(text, this.#stack, this.#vault);
      this.#openedTools = new RunTools(this.#services, identity, this.#flow, concealText);
      if (this.#hadUserTurn) this.#openedTools.ledger.noteUserTurn();
    }
    return this.#openedTools;
  }

  #accept(text: string): void {
    if (this.#ended) throw new SallyportError("ENDED", "This run has ended. Start another with guard.run().");
    assertText(text);
  }

  #open(
    direction: Direction,
    role: Role,
    streamed: boolean,
    format?: TextFormat,
    encode?: OutputOptions["encode"],
    history = false,
  ): Pass {
    this.#accept("");
    if (!ROLES.includes(role)) throw new SallyportError("BAD_INPUT", `The role must be one of: ${ROLES.join(", ")}.`);
    if (role === "user") {
      this.#hadUserTurn = true;
      this.#openedTools?.ledger.noteUserTurn();
    }
    const context = { direction, role, streamed, json: format === "json", vault: this.#vault, encode, history };
    return this.#stack.open(context, !(streamed && this.#redactOnly));
  }

  /** A short text is guarded at once, with no promise unless a scanner gives one. */
  #whole(text: string, pass: Pass, format: TextFormat | undefined, origin?: Origin): ScanResult | Promise<ScanResult> {
    assertText(text);
    if (text.length > LONG_TEXT || this.#queue.pending !== undefined) {
      return this.#queue.add(async () => this.#finish(text, await pass.end(text), format, origin));
    }
    const result = pass.end(text);
    if (result instanceof Promise) return result.then((late) => this.#finish(text, late, format, origin));
    return this.#finish(text, result, format, origin);
  }

  /** Repairs JSON, and learns from a text that goes to the model. */
  #finish(text: string, scanned: ScanResult, format?: TextFormat, origin?: Origin): ScanResult | Promise<ScanResult> {
    const isJson = format === "json" && !scanned.blocked;
    const result = isJson ? { ...scanned, text: keepJsonValid(text, scanned.text) } : scanned;
    if (origin !== undefined && !this.#redactOnly && !result.blocked) {
      this.#flow.read(origin.role, text, result.findings, origin.call);
      if (this.#trusts(origin.role)) {
        const { links } = this.#vault;
        if (text.length > LONG_TEXT) return inSlices(result.text, (slice) => links.trust(slice)).then(() => result);
        links.trust(result.text);
      }
    }
    // Awaiting a ready result lets nobody else in, so many short texts would stall others as one long one does.
    this.#unpaused += text.length + COST_OF_A_TEXT;
    if (this.#unpaused <= LONG_TEXT) return result;
    this.#unpaused = 0;
    return pause().then(() => result);
  }

  /** Hosts that the system or the user names may have values restored in their links. */
  #trusts(role: Role): boolean {
    return !this.#redactOnly && (role === "user" || role === "system");
  }
}
