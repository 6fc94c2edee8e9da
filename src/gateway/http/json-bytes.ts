import { randomUUID } from "node:crypto";
import { pause, rangesOf } from "../../text/scanners/slices.ts";
import { MOST_BYTES_A_UNIT, SLICE_LENGTH, writeEscaped } from "./json-escape.ts";

const LONG_STRING = 256;
/** Stands for a value that is written apart. It never leaves the process, so no request can hold it. */
const GAP = randomUUID();

// Shared by all requests, and so emptied before each pause.
const scratch = Buffer.allocUnsafeSlow(1024 * 1024);
const scratchWords = new DataView(scratch.buffer);

/**
 * The bytes of `stringifyJson(value)`, made with pauses. `JSON.stringify` writes only what is around the long
 * strings, since on those it takes longer than scanning them does.
 */
export async function jsonBytes(value: unknown): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for (const [text, needsEscapes] of piecesOf(value)) {
    for (const { start, end } of rangesOf(text, SLICE_LENGTH)) {
      const slice = text.slice(start, end);
      length += needsEscapes ? writeEscaped(slice, scratchWords, length) : scratch.write(slice, length);
      if (length + MOST_BYTES_A_UNIT * SLICE_LENGTH + 4 <= scratch.length) continue;
      chunks.push(Buffer.from(scratch.subarray(0, length)));
      length = 0;
      await pause();
    }
  }
  return Buffer.concat([...chunks, scratch.subarray(0, length)]);
}

function piecesOf(value: unknown): [text: string, needsEscapes: boolean][] {
  const apart: (string | bigint)[] = [];
  const frame = JSON.stringify(value, (_, item) => {
    // UTF-8 has no form for half of a surrogate pair.
    const isLong = typeof item === "string" && item.length >= LONG_STRING && item.isWellFormed();
    if (!isLong && typeof item !== "bigint") return item;
    apart.push(item);
    return GAP;
  });
  const pieces: [string, boolean][] = [];
  let quote = "";
  for (const [index, part] of frame.split(`"${GAP}"`).entries()) {
    const item = apart[index];
    const before = quote + part;
    quote = typeof item === "string" ? '"' : "";
    pieces.push([before + quote, false], [String(item ?? ""), quote !== ""]);
  }
  return pieces;
}
