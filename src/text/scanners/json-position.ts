import type { Range } from "./ranges.ts";

export interface JsonPiece extends Range {
  /** A placeholder that takes the place of a number needs quotes. */
  readonly isNumber: boolean;
}

const NUMBERS_AND_PUNCTUATION = /^[\d\s.eE+,:[\]{}-]*$/;
const NUMBER = /[\d.eE+-]+/g;

/** Follows a JSON text from its start, to know which parts of a span are values and which are structure. */
export class JsonPosition {
  private inString = false;
  private escaped = false;

  /** Moves past the text, and returns the index of each quote that opens or closes a string. */
  advance(text: string): number[] {
    const quotes: number[] = [];
    for (let index = 0; index < text.length; index++) {
      const char = text[index];
      if (char === '"' && !this.escaped) {
        this.inString = !this.inString;
        quotes.push(index);
      }
      this.escaped = this.inString && char === "\\" && !this.escaped;
    }
    return quotes;
  }

  /** Moves past a span that starts at `offset`, and returns the parts of it to mask. */
  valuesIn(text: string, offset: number): JsonPiece[] {
    const pieces: JsonPiece[] = [];
    let { inString } = this;
    let start = 0;
    for (const end of [...this.advance(text), text.length]) {
      const part = text.slice(start, end);
      if (!inString && NUMBERS_AND_PUNCTUATION.test(part)) {
        for (const { index, 0: number } of part.matchAll(NUMBER)) {
          pieces.push({ start: offset + start + index, end: offset + start + index + number.length, isNumber: true });
        }
      } else if (part !== "") pieces.push({ start: offset + start, end: offset + end, isNumber: false });
      inString = !inString;
      start = end + 1;
    }
    return pieces;
  }
}
