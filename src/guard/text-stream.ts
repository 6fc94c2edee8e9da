import { SallyportError } from "../core/errors.ts";
import type { ScanResult } from "../core/scanning.ts";
import type { Pass } from "../text/scanners/pass.ts";

/** Guards a text that comes in chunks. Joined, what it returns equals the result for the whole text. */
export class TextStream {
  readonly #pass: Pass;
  readonly #beforeChunk: (chunk: string) => void;
  readonly #onRelease: ((text: string) => void) | undefined;
  #open = true;

  /** @internal */
  constructor(pass: Pass, beforeChunk: (chunk: string) => void, onRelease?: (text: string) => void) {
    this.#pass = pass;
    this.#beforeChunk = beforeChunk;
    this.#onRelease = onRelease;
  }

  /** Once true, nothing more is released, and `end` rejects with the reason. */
  get blocked(): boolean {
    return this.#pass.reason !== undefined;
  }

  /** What has been found so far. It is complete after `end`. */
  get result(): Omit<ScanResult, "text"> {
    const { text: _, ...result } = this.#pass.result("");
    return result;
  }

  /** Returns what is safe to release now, which may be nothing. */
  push(chunk: string): string {
    this.#assertOpen(chunk);
    const text = this.#pass.push(chunk);
    this.#onRelease?.(text);
    return text;
  }

  /** Returns what was still held. To abandon a stream, do not call it: held text then never leaves. */
  async end(): Promise<string> {
    this.#assertOpen("");
    this.#open = false;
    const { text, reason } = await this.#pass.end("");
    if (reason !== undefined) throw new SallyportError("BLOCKED", reason);
    this.#onRelease?.(text);
    return text;
  }

  #assertOpen(chunk: string): void {
    if (!this.#open) throw new SallyportError("ENDED", "This stream has ended.");
    this.#beforeChunk(chunk);
  }
}
