import { hash } from "node:crypto";
import { ALPHA, byteClass, DIGIT, DOT, SPACE } from "../search/bytes.ts";
import type { Check, Detector } from "../search/detector.ts";
import type { View } from "../search/view.ts";
import { indexOfWord, LONGEST_WORD, listedWordAfter, mayEndListedWord } from "./seed-words.ts";

const PHRASE_LENGTHS = [24, 21, 18, 15, 12];
/** "secret", "seed", "phrase" and "word" are in the list too, so a phrase may not start the run. */
const MAX_LEADING_WORDS = 3;
const MAX_RUN = 24 + MAX_LEADING_WORDS;
/** Phrases come as lists too: with commas, quotes or numbers. */
const GAP = byteClass(/[\s,"'\d.)]/);
const MAX_GAP = 12;

/** Nine words take 36 characters at least, so one probe in each phrase has two inner words ahead of it. */
const PROBE_STRIDE = 36;

const run = { indexes: new Uint16Array(MAX_RUN), starts: new Int32Array(MAX_RUN), ends: new Int32Array(MAX_RUN) };

/** Wallet recovery phrases: 12 to 24 English words of BIP39, with a right checksum. */
export const seedPhraseDetector: Detector = {
  trigger: { seek },
  check(view, anchor, matches) {
    if (view.is(anchor - 1, ALPHA)) return anchor + 1;
    const count = readRun(view, anchor);
    if (count < 12) return count === 0 ? anchor + 1 : run.ends[count - 1]!;
    let first = -1;
    let last = -1;
    // A wrong reading passes one time in sixteen, so every reading that passes is masked.
    for (let lead = 0; lead <= MAX_LEADING_WORDS; lead++) {
      const length = PHRASE_LENGTHS.find(
        (words) => lead + words <= count && isPhrase(run.indexes.subarray(lead, lead + words)),
      );
      if (length === undefined) continue;
      if (first < 0) first = lead;
      last = Math.max(last, lead + length - 1);
    }
    if (first < 0) return run.ends[count - 1]!;
    // A run this long is several phrases, and a wrong reading of one would hide the next.
    if (count === MAX_RUN) {
      last = count - 1;
      matches.continueWith(maskRestOfRun);
    }
    matches.add(run.starts[first]!, run.ends[last]!, "SEED_PHRASE");
    return run.ends[last]!;
  },
};

const maskRestOfRun: Check = (view, start, matches) => {
  const count = readRun(view, skipGap(view, start));
  if (count === 0) return start;
  if (count === MAX_RUN) matches.continueWith(maskRestOfRun);
  matches.add(run.starts[0]!, run.ends[count - 1]!, "SEED_PHRASE");
  return run.ends[count - 1]!;
};

function skipGap(view: View, start: number): number {
  let position = start;
  while (position < start + MAX_GAP && view.is(position, GAP)) {
    if (view.at(position) === DOT && !view.is(position - 1, DIGIT)) break;
    position++;
  }
  return position;
}

function readRun(view: View, start: number): number {
  let count = 0;
  for (let position = start; count < MAX_RUN; count++) {
    const end = view.runEnd(position, ALPHA, LONGEST_WORD + 1);
    const index = indexOfWord(view, position, end);
    if (index < 0) break;
    run.indexes[count] = index;
    run.starts[count] = position;
    run.ends[count] = end;
    position = skipGap(view, end);
  }
  return count;
}

function isPhrase(indexes: Uint16Array): boolean {
  // "hello world", many times over, passes the checksum as often as anything else.
  if (indexes.indexOf(indexes.at(-1)!) < indexes.length - 1 && new Set(indexes).size <= indexes.length / 2)
    return false;
  const bytes = new Uint8Array(Math.ceil((indexes.length * 11) / 8) + 2);
  indexes.forEach((index, word) => {
    const shifted = index << (13 - ((word * 11) & 7));
    for (let byte = 0; byte < 3; byte++) bytes[((word * 11) >> 3) + byte]! |= shifted >> (16 - 8 * byte);
  });
  const checkBits = indexes.length / 3;
  const digest = hash("sha256", bytes.subarray(0, 4 * checkBits), "hex");
  return Number.parseInt(digest.slice(0, 2), 16) >> (8 - checkBits) === bytes[4 * checkBits]! >> (8 - checkBits);
}

/** The start of the first run of listed words that a probe lands in, or that could still grow. */
function seek(view: View, from: number, limit: number): number {
  for (let probe = from + PROBE_STRIDE - 1; probe < limit; probe += PROBE_STRIDE) {
    const word = listedWordAfter(view, probe);
    const start = word < 0 ? -1 : startOfLongRun(view, from, word);
    if (start >= 0) return start;
  }
  if (view.complete) return limit;
  const { bytes } = view;
  const endsInWord = bytes[limit - 1] === SPACE && ALPHA[bytes[limit - 2]!] === 1;
  if (endsInWord && !mayEndListedWord(view, limit - 1)) return limit;
  const start = startOfRun(view, from, limit - 1);
  // The last word may be unfinished, and then the run before it counts.
  const lastWord = view.runStart(limit, ALPHA, LONGEST_WORD + 1);
  if (start >= 0 || lastWord === limit) return start >= 0 ? start : limit;
  const before = startOfRun(view, from, lastWord - 1);
  return before >= 0 ? before : Math.max(from, lastWord);
}

/** The start of the run that a listed word is in, if it is long enough to be a phrase; else -1. */
function startOfLongRun(view: View, from: number, word: number): number {
  const second = listedWordAfter(view, word);
  if (second < 0) return -1;
  // Two in a row is common enough in prose. In a phrase, a third comes after them or well before.
  if (listedWordAfter(view, second) < 0 && listedWordAfter(view, word - 22) < 0) return -1;
  const start = startOfRun(view, from, word);
  return start >= 0 && readRun(view, start) >= 12 ? start : -1;
}

/** Walks back from the word at or before `position`, for as long as the words are listed. */
function startOfRun(view: View, from: number, position: number): number {
  const { bytes, length } = view;
  let end = position;
  while (end < length && end <= position + LONGEST_WORD && ALPHA[bytes[end]!] === 1) end++;
  let runStart = -1;
  for (;;) {
    const gapEnd = end;
    end = view.runStart(end, GAP, MAX_GAP);
    if (runStart >= 0 && skipGap(view, end) !== gapEnd) return runStart;
    const start = view.runStart(end, ALPHA, LONGEST_WORD + 1);
    if (start < from || indexOfWord(view, start, end) < 0) return runStart;
    runStart = end = start;
  }
}
