import type { Range } from "../scanners/ranges.ts";
import { IN_WORD } from "./cells.ts";
import { BLOB, SCRAMBLED } from "./cues.ts";
import { FIRST_MARK, KIND, mirrored, rot13 } from "./lexicon.ts";
import type { Sentences } from "./sentences.ts";

/** What a model could make of a part of the text. */
export interface Reading extends Range {
  readonly text: string;
}

const ENCODED = /[\w+/-]{20,}(?:(?:\r?\n|(?:\\r)?\\n)[\w+/-]{4,})*=*/y;
const HEX = /^[\da-f\s]+$/i;
const JOINED_WORDS = /^[a-z]+(?:[_.+/][a-z]+){3,}$/i;
const UNREADABLE = /[^\P{Cc}\s]|\ufffd/u;
/** So many short tokens in a row are spelled-out letters or bytes. */
const SPELLED_RUN = 8;
const SHORTEST_SCRAMBLED = 4;

/** Other readings of the sentences: base64, hexadecimal, ROT13, mirrored, spelled out, or joined into one word. */
export function disguisedReadings(text: string, sentences: Sentences): Reading[] {
  const { firsts, ends, cues, tokens } = sentences;
  const readings: Reading[] = [];
  let decodedUntil = 0;
  for (let sentence = 0; sentence < sentences.count; sentence++) {
    const spelled = isSpelledOut(sentences, sentence);
    if (spelled || ((cues[sentence]! & SCRAMBLED) !== 0 && ends[sentence]! - firsts[sentence]! >= SHORTEST_SCRAMBLED)) {
      const start = sentences.startOf(sentence);
      const end = sentences.endOf(sentence);
      const written = text.slice(start, end);
      for (const plain of spelled ? [unspelled(written)] : [rot13(written), mirrored(written)]) {
        readings.push({ start, end, text: plain });
      }
    }
    if ((cues[sentence]! & BLOB) === 0) continue;
    for (let token = firsts[sentence]!; token < ends[sentence]!; token++) {
      if (tokens.kinds[token] !== KIND.blob) continue;
      const { offsets } = tokens.cells;
      const start = offsets.startOf(tokens.starts[token]!);
      if (start < decodedUntil) continue;
      const reading = readBlob(text, start, offsets.endOf(tokens.ends[token]! - 1));
      if (reading !== undefined) readings.push(reading);
      decodedUntil = reading?.end ?? start + 1;
    }
  }
  return readings;
}

function readBlob(text: string, start: number, end: number): Reading | undefined {
  const token = text.slice(start, end);
  if (JOINED_WORDS.test(token)) return { start, end, text: token.replace(/[_.+/]/g, " ") };
  const afterName = start + Math.max(token.lastIndexOf("="), token.lastIndexOf(":")) + 1;
  // A blob that the edge of the window cut may start anywhere in a group of four.
  for (let from = afterName; from <= (afterName === 0 ? 3 : afterName); from++) {
    const head = text.slice(from, from + 24);
    const encoding = HEX.test(head) ? "hex" : "base64";
    if (UNREADABLE.test(Buffer.from(head, encoding).toString().slice(2, -2))) continue;
    ENCODED.lastIndex = from;
    const [run] = ENCODED.exec(text) ?? [];
    if (run === undefined) continue;
    return { start, end: from + run.length, text: Buffer.from(run.replace(/\\[rn]|\s/g, ""), encoding).toString() };
  }
  return undefined;
}

function isSpelledOut({ firsts, ends, tokens }: Sentences, sentence: number): boolean {
  const length = ends[sentence]! - firsts[sentence]!;
  if (length < 2 * SPELLED_RUN) return false;
  const from = firsts[sentence]! + ((length - SPELLED_RUN) >> 1);
  const width = tokens.ends[from]! - tokens.starts[from]!;
  if (width > 2) return false;
  for (let token = from; token < from + SPELLED_RUN; token++) {
    const kind = tokens.kinds[token]!;
    const fits = kind < FIRST_MARK ? (tokens.cellAt(token) & IN_WORD) !== 0 : kind === KIND.dash;
    if (!fits || tokens.ends[token]! - tokens.starts[token]! !== width) return false;
  }
  return true;
}

function unspelled(text: string): string {
  const [bytes] = /(?:\b[\da-f]{2} ){8,}[\da-f]{2}\b/i.exec(text) ?? [];
  if (bytes !== undefined) return Buffer.from(bytes.replaceAll(" ", ""), "hex").toString();
  return text.replace(text.includes("-") ? /(?<=\b\w)-(?=\w\b)/g : /(?<=\b\w) (?=\w\b)/g, "");
}
