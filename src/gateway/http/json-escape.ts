import { lowestBit } from "../../text/search/bytes.ts";

export const SLICE_LENGTH = 32_768;
/** A control character, as in \u0001. */
export const MOST_BYTES_A_UNIT = 6;

const ESCAPES = Array.from({ length: 0x5d }, (_, byte) =>
  Buffer.from(JSON.stringify(String.fromCharCode(byte)).slice(1, -1)),
);
const plain = Buffer.allocUnsafeSlow(3 * SLICE_LENGTH + 4);
const plainWords = new DataView(plain.buffer);

/** Of four bytes, marks the first that is a control character, a quote or a backslash, and maybe later ones. */
function marksIn(word: number): number {
  const below = (word - 0x20202020) | ((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101);
  return below & ~word & 0x80808080;
}

/** Writes at most `SLICE_LENGTH` characters as they stand in a JSON string, and returns how many bytes that took. */
export function writeEscaped(text: string, out: DataView, at: number): number {
  const length = plain.write(text);
  plainWords.setInt32(length, 0x20202020);
  let from = 0;
  let to = at;
  while (from < length) {
    const word = plainWords.getInt32(from, true);
    const marks = marksIn(word);
    out.setInt32(to, word, true);
    if (marks === 0) {
      from += 4;
      to += 4;
      continue;
    }
    const kept = lowestBit(marks) >> 3;
    const written = ESCAPES[plain[from + kept]!]!;
    from += kept + 1;
    to += kept;
    for (let index = 0; index < written.length; index++) out.setUint8(to++, written[index]!);
  }
  return to - at - (from - length);
}
