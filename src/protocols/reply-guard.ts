import { SallyportError } from "../core/errors.ts";
import type { JsonObject } from "../core/object.ts";
import type { ScanResult } from "../core/scanning.ts";
import type { Run, TextFormat } from "../guard/run.ts";
import type { Conversation } from "./conversation.ts";
import { upstreamFailure } from "./failure.ts";
import type { GuardReport } from "./report.ts";
import { collectSlots, guardSlots, type Layout } from "./slots.ts";

const MAX_HELD_LENGTH = 64 * 1024 * 1024;

export function hasMasked({ report }: Pick<ScanResult, "report">): boolean {
  return report.some(({ redacted }) => redacted > 0);
}

/** What every wire format needs to guard one reply, whole or streamed. */
export class ReplyGuard {
  readonly run: Run;
  readonly conversation: Conversation;
  readonly report: GuardReport;
  /** JSON if the client will parse the answer. */
  readonly answerFormat: TextFormat;
  /** For a provider that holds the history: what it must be told next turn about calls that were refused. */
  readonly owedResults: JsonObject[] = [];
  /** The reply has signed text, which leaves as it was written and is not scanned when it comes back. */
  hasSignedText = false;
  /** A format may repeat a text several times. It is scanned once, and every copy comes out alike. */
  private readonly results: Record<TextFormat, Map<string, ScanResult>> = { text: new Map(), json: new Map() };
  private heldLength = 0;

  constructor(run: Run, conversation: Conversation, report: GuardReport, answerFormat: TextFormat) {
    this.run = run;
    this.conversation = conversation;
    this.report = report;
    this.answerFormat = answerFormat;
  }

  async scan(text: string, format: TextFormat): Promise<ScanResult> {
    return this.results[format].get(text) ?? this.remember(text, format, await this.run.output(text, { format }));
  }

  remember(text: string, format: TextFormat, result: ScanResult): ScanResult {
    this.report.noteScan("output", result);
    this.results[format].set(text, result);
    this.hold(text.length);
    return result;
  }

  /** Guards the text in part of a reply. `onMask` is called if anything that the model wrote is masked. */
  guard<T>(value: T, layout: Layout, onMask?: () => void): Promise<T> {
    return guardSlots(value, "reply", collectSlots(value, layout, [], []), async (slot) => {
      const result = await this.scan(slot.text, slot.isAnswer ? this.answerFormat : slot.format);
      this.hasSignedText ||= slot.isSigned === true;
      if (slot.isSigned) return { text: slot.text, reason: result.reason };
      if (hasMasked(result)) onMask?.();
      return result;
    });
  }

  /** Counts what is kept in memory, so that a reply without end cannot fill it. */
  hold(length: number): void {
    this.heldLength += length;
    if (this.heldLength > MAX_HELD_LENGTH) throw upstreamFailure("sent a reply that is too long to hold");
  }

  /** Why the reply was blocked. Any other error is thrown again. */
  reasonOf(error: unknown): string {
    if (!(error instanceof SallyportError) || error.code !== "BLOCKED") throw error;
    this.report.replyBlocked = error.message;
    return error.message;
  }
}
