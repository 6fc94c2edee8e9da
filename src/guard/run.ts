import { randomUUID } from "node:crypto";
import { SallyportError } from "../core/errors.ts";
import { type Direction, ROLES, type Role } from "../core/finding.ts";
import type { ScanResult } from "../core/scanning.ts";
import type { Pass } from "../text/scanners/pass.ts";
import type { Stack } from "../text/scanners/stack.ts";
import type { Vault } from "../text/vault/vault.ts";
import { keepJsonValid } from "./json-text.ts";
import { TextStream } from "./text-stream.ts";

export interface RunOptions {
  runId?: string;
  agentId?: string;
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
}

export interface OutputOptions {
  format?: TextFormat;
  /** Escapes each restored value for its surroundings, such as HTML. */
  encode?: (value: string) => string;
}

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
  #runId: string | undefined;
  #ended = false;

  /** @internal */
  constructor(stack: Stack, vault: Vault, { runId, agentId, redactOnly = false }: RunOptions) {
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
  async input(text: string, { role = "user", format }: InputOptions = {}): Promise<ScanResult> {
    const result = await this.#whole(text, this.#open("input", role, false, { format }), format);
    this.#trusting(role)?.(result.text);
    return result;
  }

  /** Guards text from the model, and puts the personal data back. */
  async output(text: string, options: OutputOptions = {}): Promise<ScanResult> {
    return this.#whole(text, this.#open("output", "assistant", false, options), options.format);
  }

  inputStream({ role = "user" }: Omit<InputOptions, "format"> = {}): TextStream {
    return new TextStream(this.#open("input", role, true), this.#accept, this.#trusting(role));
  }

  outputStream(options: OutputOptions = {}): TextStream {
    return new TextStream(this.#open("output", "assistant", true, options), this.#accept);
  }

  /** Drops the originals. JavaScript cannot wipe a string, so they stay in memory until collected. */
  async end(): Promise<void> {
    this.#ended = true;
    this.#vault.clear();
  }

  readonly #accept = (text: string): void => {
    if (this.#ended) throw new SallyportError("ENDED", "This run has ended. Start another with guard.run().");
    assertText(text);
  };

  #open(direction: Direction, role: Role, streamed: boolean, { format, encode }: OutputOptions = {}): Pass {
    this.#accept("");
    if (!ROLES.includes(role)) throw new SallyportError("BAD_INPUT", `The role must be one of: ${ROLES.join(", ")}.`);
    const context = { direction, role, streamed, json: format === "json", vault: this.#vault, encode };
    return this.#stack.open(context, !(streamed && this.#redactOnly));
  }

  #whole(text: string, pass: Pass, format: TextFormat | undefined): ScanResult | Promise<ScanResult> {
    assertText(text);
    const result = pass.end(text);
    if (format !== "json") return result;
    return Promise.resolve(result).then((done) =>
      done.blocked ? done : { ...done, text: keepJsonValid(text, done.text) },
    );
  }

  /** Hosts that the system or the user names may have values restored in their links. */
  #trusting(role: Role): ((text: string) => void) | undefined {
    if (this.#redactOnly || (role !== "user" && role !== "system")) return undefined;
    return (text) => this.#vault.links.trust(text);
  }
}
