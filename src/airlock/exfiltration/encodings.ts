import { unescape as percentDecode } from "node:querystring";
import { encodedRuns } from "./encoded-runs.ts";

const HEX = /[\da-f]{28,}/gi;
const MAX_ROUNDS = 3;

/** The text, and what it may hide in base64, hex or percent-encoding, also one inside another. */
export function* withDecodings(text: string, rounds = MAX_ROUNDS): Generator<string> {
  yield text;
  if (rounds === 0) return;
  const hidden: string[] = [];
  const unescaped = text.includes("%") && /%[\da-f]{2}/i.test(text) ? percentDecode(text) : text;
  for (const run of encodedRuns(unescaped)) {
    // Letters stuck to its start, such as a path, shift the groups of four.
    for (let skip = 0; skip < 4; skip++) addReadable(Buffer.from(run.slice(skip), "base64"), hidden);
    for (const [digits] of run.matchAll(HEX)) {
      for (let skip = 0; skip < 2; skip++) addReadable(Buffer.from(digits.slice(skip), "hex"), hidden);
    }
  }
  // The detectors undo one round of percent-encoding themselves.
  if (unescaped !== text && unescaped.includes("%")) yield* withDecodings(unescaped, rounds - 1);
  if (hidden.length > 0) yield* withDecodings(hidden.join("\n"), rounds - 1);
}

const SHORTEST_READABLE = 14;

function addReadable(bytes: Buffer, found: string[]): void {
  let start = 0;
  for (let index = 0; index <= bytes.length; index++) {
    const byte = bytes[index] ?? 0;
    if ((byte >= 0x20 && byte < 0x7f) || byte === 0x0a || byte === 0x0d || byte === 0x09) continue;
    if (index - start >= SHORTEST_READABLE) found.push(bytes.toString("latin1", start, index));
    start = index + 1;
  }
}
