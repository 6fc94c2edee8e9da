import type { JsonObject } from "../core/object.ts";
import type { TextFormat } from "../guard/run.ts";
import type { TextStream } from "../guard/text-stream.ts";
import { hasMasked, type ReplyGuard } from "./reply-guard.ts";

/** One text of a streamed reply. */
export class HeldText {
  /** As the model wrote it. */
  written = "";
  released = "";
  /** Known once it has ended. */
  masked = false;
  private readonly reply: ReplyGuard;
  private readonly format: TextFormat;
  private readonly stream: TextStream;

  constructor(reply: ReplyGuard, format: TextFormat) {
    this.reply = reply;
    this.format = format;
    this.stream = reply.run.outputStream({ format });
  }

  /** Once true, `end` throws the reason. */
  get blocked(): boolean {
    return this.stream.blocked;
  }

  push(chunk: string): string {
    this.reply.hold(chunk.length);
    this.written += chunk;
    const text = this.stream.push(chunk);
    this.released += text;
    return text;
  }

  async end(): Promise<string> {
    const rest = await this.stream.end();
    this.released += rest;
    const result = { ...this.stream.result, text: this.released };
    this.masked = hasMasked(this.reply.remember(this.written, this.format, result));
    return rest;
  }
}

/**
 * Reasoning whose signature, if it has one, comes last. Signed text must leave as it was written, so it
 * flows for as long as guarding changes nothing, and the rest waits to see which of the two is wanted.
 */
export class HeldReasoning {
  private readonly reply: ReplyGuard;
  private readonly text: HeldText;
  private written = "";
  private guarded = "";
  private differs = false;

  constructor(reply: ReplyGuard) {
    this.reply = reply;
    this.text = new HeldText(reply, "text");
  }

  get blocked(): boolean {
    return this.text.blocked;
  }

  push(chunk: string): string {
    const released = this.text.push(chunk);
    this.written += chunk;
    this.differs ||= released !== "" && !this.written.startsWith(released);
    if (this.differs) {
      this.guarded += released;
      return "";
    }
    if (released !== "") this.written = this.written.slice(released.length);
    return released;
  }

  async end(isSigned: boolean): Promise<string> {
    const rest = await this.text.end();
    this.reply.hasSignedText ||= isSigned;
    return isSigned ? this.written : this.guarded + rest;
  }
}

/** The texts that a series of deltas carries, one in each string field. */
export class HeldFields {
  private readonly texts = new Map<string, HeldText>();
  private readonly reply: ReplyGuard;
  private readonly format: TextFormat;

  constructor(reply: ReplyGuard, format: TextFormat) {
    this.reply = reply;
    this.format = format;
  }

  get blocked(): boolean {
    for (const text of this.texts.values()) if (text.blocked) return true;
    return false;
  }

  get masked(): boolean {
    return [...this.texts.values()].some(({ masked }) => masked);
  }

  /** What may leave of each field, or undefined if that is nothing at all. */
  push(fields: Readonly<Record<string, string>>): JsonObject | undefined {
    const released: Record<string, string> = {};
    for (const name in fields) {
      const text = this.texts.get(name) ?? new HeldText(this.reply, this.format);
      this.texts.set(name, text);
      released[name] = text.push(fields[name]!);
    }
    return unlessEmpty(released);
  }

  async end(): Promise<JsonObject | undefined> {
    const released: Record<string, string> = {};
    for (const [name, text] of this.texts) released[name] = await text.end();
    return unlessEmpty(released);
  }
}

export function holdsOnlyText(fields: JsonObject): fields is Record<string, string> {
  return Object.values(fields).every((value) => typeof value === "string");
}

function unlessEmpty(fields: Record<string, string>): JsonObject | undefined {
  return Object.values(fields).some((text) => text !== "") ? fields : undefined;
}
