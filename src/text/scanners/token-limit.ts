import { SallyportError } from "../../core/errors.ts";
import type { ScannerDirection } from "../../core/scanning.ts";
import type { StageScanner } from "./scanner.ts";

const ID = "tokenLimit";

/** About four ASCII characters to a token, and one Chinese character. It adds up over chunks. */
function estimateTokens(text: string): number {
  return (text.length + 1.5 * (Buffer.byteLength(text) - text.length)) / 4;
}

interface Options {
  readonly max: number;
  readonly direction: ScannerDirection;
  readonly countTokens: ((text: string) => number) | undefined;
}

/** Blocks a text of more than `max` tokens. A real tokenizer needs the whole text, so streams then wait. */
export function tokenLimitScanner({ max, direction, countTokens }: Options): StageScanner {
  return {
    id: ID,
    direction,
    open(_, log) {
      let tokens = 0;
      let held = "";
      const count = (text: string): string => {
        const counted = (countTokens ?? estimateTokens)(text);
        if (!Number.isFinite(counted))
          throw new SallyportError("BAD_INPUT", "countTokens must return a number, at once");
        tokens += counted;
        if (tokens > max) {
          log.report(ID).risk = 1;
          log.block(ID, `the text has more than ${max} tokens`);
        }
        return text;
      };
      const hold = (chunk: string): string => {
        held += chunk;
        return "";
      };
      return { push: countTokens === undefined ? count : hold, end: (chunk) => count(held + chunk) };
    },
  };
}
