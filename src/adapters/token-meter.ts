import type { JsonObject } from "../core/object.ts";
import { ReplySummary } from "../protocols/summary.ts";

/** About what JSON puts around each value. */
const PUNCTUATION = 4;

/** The tokens of one call of a model: as the provider reported them, or else estimated. */
export class TokenMeter {
  private summary: ReplySummary | undefined;
  private reported: number | undefined;

  /** The provider has begun to answer, and so will bill. What is noted in the summary goes into the estimate. */
  begin(): ReplySummary {
    this.summary ??= new ReplySummary();
    return this.summary;
  }

  noteWritten(text: string): void {
    this.begin().answer().text += text;
  }

  /** The reply is complete. Some SDKs give 0 where the provider reported nothing. */
  noteTotal(tokens: number | undefined): void {
    this.reported = tokens;
  }

  tokensFor(request: JsonObject): number {
    if (this.reported) return this.reported;
    const usage = this.summary?.estimateUsage(lengthOf(request));
    return usage === undefined ? 0 : usage.inputTokens + usage.outputTokens;
  }
}

/** Roughly its length as JSON, but for a file's bytes, which JSON would write as a dozen characters each. */
function lengthOf(value: unknown): number {
  if (ArrayBuffer.isView(value)) return value.byteLength;
  if (typeof value !== "object" || value === null) return String(value).length;
  let length = 0;
  for (const [key, child] of Object.entries(value))
    if (child !== undefined) length += key.length + PUNCTUATION + lengthOf(child);
  return length;
}
