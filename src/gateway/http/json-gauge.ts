import { MAX_DEPTH } from "../../protocols/values.ts";

const MAX_VALUES = 100_000;
/** A body this short cannot hold too many values, and is quick to parse however deep it is. */
export const NEEDS_NO_GAUGE = 2 * MAX_VALUES;

const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];

/** Measures JSON as it arrives, so that a body which would hold up the parser is refused before it gets there. */
export class JsonGauge {
  private values = 0;
  private depth = 0;
  private inString = false;
  /** 1 if the last chunk ended in a backslash, which escapes the first byte of the next. */
  private skip = 0;

  /** Returns the limit that has been passed, in words. */
  push(chunk: Buffer): string | undefined {
    let index = this.skip;
    while (index < chunk.length) {
      if (this.inString) {
        index = this.afterQuote(chunk, index);
        continue;
      }
      const byte = chunk[index++]!;
      // A bracket and a brace differ in one bit.
      const opens = (byte | 0x20) === 0x7b;
      if (byte === QUOTE) this.inString = true;
      else if ((byte | 0x20) === 0x7d) this.depth--;
      if (opens && ++this.depth > MAX_DEPTH + 1) return `is nested more than ${MAX_DEPTH} levels deep`;
      if ((opens || byte === COMMA) && ++this.values > MAX_VALUES) return `holds more than ${MAX_VALUES} values`;
    }
    this.skip = index - chunk.length;
    return undefined;
  }

  /** Moves past the next quote, which ends the string unless an odd number of backslashes comes before it. */
  private afterQuote(chunk: Buffer, from: number): number {
    const quote = chunk.indexOf(QUOTE, from);
    const end = quote < 0 ? chunk.length : quote;
    let backslashes = 0;
    while (end - backslashes > from && chunk[end - backslashes - 1] === BACKSLASH) backslashes++;
    if (quote < 0) return end + (backslashes % 2);
    this.inString = backslashes % 2 === 1;
    return quote + 1;
  }
}
