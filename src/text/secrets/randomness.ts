import { wordlist } from "@scure/bip39/wordlists/english.js";
import { ALNUM, ALPHA, DIGIT, LOWER, letterPair, UPPER } from "../search/bytes.ts";
import { unitOf } from "../search/units.ts";

/** How often each pair of letters occurs in English, taken from a word list that we load anyway. */
const PAIR_COUNTS = new Uint16Array(1024);
for (const word of wordlist) {
  for (let index = 1; index < word.length; index++) {
    PAIR_COUNTS[letterPair(word.charCodeAt(index - 1), word.charCodeAt(index))]!++;
  }
}
const COMMON_PAIR = 3;

/**
 * The share of neighbouring characters that could stand together in a word or an identifier.
 * Names score about 0.9 and random keys about 0.3.
 */
export function wordiness(text: string): number {
  let pairs = 0;
  let wordy = 0;
  for (let index = 1; index < text.length; index++) {
    const first = unitOf(text, index - 1);
    const second = unitOf(text, index);
    if (ALNUM[first] !== 1 || ALNUM[second] !== 1 || (DIGIT[first] === 1 && DIGIT[second] === 1)) continue;
    if (LOWER[first] === 1 && UPPER[second] === 1) {
      // A new word in camel case is no evidence either way.
      if (LOWER[unitOf(text, index + 1)] !== 1) pairs++;
      continue;
    }
    pairs++;
    if (ALPHA[first] === 1 && ALPHA[second] === 1 && PAIR_COUNTS[letterPair(first, second)]! >= COMMON_PAIR) wordy++;
  }
  return pairs === 0 ? 0 : wordy / pairs;
}

export function readsAsWords(text: string): boolean {
  return wordiness(text) >= 0.75;
}

/** Whether it could have come from a random generator. Too few characters prove nothing. */
export function looksRandom(text: string): boolean {
  return text.length >= 12 && /[a-z]/i.test(text) && wordiness(text) < 0.6 && new Set(text).size >= 7;
}
