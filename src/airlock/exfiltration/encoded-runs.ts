import { byteClass } from "../../text/search/bytes.ts";

const BASE64 = byteClass(/[\w+/-]/);
/** Wherever so long a run starts, it covers the twelve bytes from some multiple of eight. */
const SHORTEST_RUN = 20;
const BLOCK_LENGTH = 16_384;

const words = new Int32Array(BLOCK_LENGTH / 4 + 1);
const bytes = Buffer.from(words.buffer);

/** Not 0 if one of four bytes is below the plus sign, as spaces, quotes and line ends are. */
const gapsIn = (word: number): number => (word - 0x2b2b2b2b) & ~word & 0x80808080;

/** The runs of characters that could be base64 or hex, and are long enough to hide a secret. */
export function encodedRuns(text: string): string[] {
  const runs: string[] = [];
  let end = 0;
  for (let block = 0; block + SHORTEST_RUN <= text.length + 8; block += BLOCK_LENGTH) {
    const wordCount = bytes.write(text.slice(block, block + bytes.length), "latin1") >> 2;
    for (let word = 0; word + 3 <= wordCount; word += 2) {
      if ((gapsIn(words[word]!) | gapsIn(words[word + 1]!) | gapsIn(words[word + 2]!)) !== 0) continue;
      let start = block + 4 * word;
      if (start < end) continue;
      for (end = start; end < text.length && BASE64[text.charCodeAt(end)] === 1; ) end++;
      if (end - start < 12) continue;
      while (start > 0 && BASE64[text.charCodeAt(start - 1)] === 1) start--;
      if (end - start >= SHORTEST_RUN) runs.push(text.slice(start, end));
    }
  }
  return runs;
}
