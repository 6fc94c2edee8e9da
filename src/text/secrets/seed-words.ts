import { wordlist } from "@scure/bip39/wordlists/english.js";
import { lowestBit } from "../search/bytes.ts";
import type { View } from "../search/view.ts";

export const LONGEST_WORD = 8;
/** The longest word and the widest gap of a phrase. */
const FARTHEST_WORD = 21;
const SLOTS = 16_384;

/** Words are read as two integers of four letters each. These keep as many as a word has, in any case. */
const keep = (letters: number): number => 256 ** Math.min(Math.max(letters, 0), 4) - 1;
const KEEP_LOW = Int32Array.from({ length: 16 }, (_, length) => keep(length) & 0x5f5f5f5f);
const KEEP_HIGH = Int32Array.from({ length: 16 }, (_, length) => keep(length - 4) & 0x5f5f5f5f);
const LOWEST_BIT = Uint8Array.from({ length: 256 }, (_, bits) => lowestBit(bits | 0x100));

function hashOf(low: number, high: number, length: number): number {
  return Math.imul(low & KEEP_LOW[length & 15]!, 0x9e3779b1) ^ Math.imul(high & KEEP_HIGH[length & 15]!, 0x85ebca6b);
}

// An open-addressed table from the hash of a word to its index plus one, and a bit for each hash.
const HASHES = new Int32Array(SLOTS);
const INDEXES = new Uint16Array(SLOTS);
const LISTED = new Uint8Array(SLOTS);
const padded = Buffer.from(wordlist.map((word) => word.padEnd(LONGEST_WORD)).join(""), "latin1");
wordlist.forEach((word, index) => {
  const hash = hashOf(padded.readInt32LE(8 * index), padded.readInt32LE(8 * index + 4), word.length);
  let slot = hash >>> 18;
  LISTED[slot]! |= 1 << ((hash >>> 15) & 7);
  while (INDEXES[slot] !== 0) slot = (slot + 1) % SLOTS;
  HASHES[slot] = hash;
  INDEXES[slot] = index + 1;
});

/** The index of the word in the BIP39 list, or -1. */
export function indexOfWord({ data }: View, start: number, end: number): number {
  if (end - start > LONGEST_WORD) return -1;
  const hash = hashOf(data.getInt32(start, true), data.getInt32(start + 4, true), end - start);
  for (let slot = hash >>> 18; INDEXES[slot] !== 0; slot = (slot + 1) % SLOTS) {
    if (HASHES[slot] === hash) return INDEXES[slot]! - 1;
  }
  return -1;
}

/** Bit i is set if byte i is a letter, and clear if it can stand between the words of a phrase. */
function letterBits(low: number, high: number): number {
  return Math.imul(((low & 0x40404040) >>> 6) | ((high & 0x40404040) >>> 2), 0x01020408) >>> 24;
}

/** Of four bytes, clears the bit that `letterBits` reads in those that are not a to z in either case. */
function onlyLetters(four: number): number {
  const places = four & 0x1f1f1f1f;
  return four & ~(four >>> 1) & (places + 0x3f3f3f3f) & ~(places + 0x25252525);
}

const mayBeListed = (hash: number): boolean => ((LISTED[hash >>> 18]! >> ((hash >>> 15) & 7)) & 1) === 1;

/** False if the letters that end here are surely no listed word. A stream asks this of each word, so it has no loop. */
export function mayEndListedWord({ data }: View, end: number): boolean {
  const letters = letterBits(onlyLetters(data.getInt32(end - 8, true)), onlyLetters(data.getInt32(end - 4, true)));
  const length = Math.clz32(~(letters << 24));
  return mayBeListed(hashOf(data.getInt32(end - length, true), data.getInt32(end - length + 4, true), length));
}

/**
 * The start of the first word that begins after `position`, if it may be a listed word with a gap on
 * both sides; else -1. All text is probed with this, so it reads eight bytes at a time.
 */
export function listedWordAfter({ data, length }: View, position: number): number {
  for (let at = position; at < position + FARTHEST_WORD && at < length; at += 7) {
    const letters = letterBits(data.getInt32(at, true), data.getInt32(at + 4, true));
    const starts = letters & ~(letters << 1) & 0xfe;
    if (starts === 0) continue;
    const start = at + LOWEST_BIT[starts]!;
    const low = data.getInt32(start, true);
    const high = data.getInt32(start + 4, true);
    const hash = hashOf(low, high, LOWEST_BIT[letterBits(low, high) ^ 0xff]!);
    return mayBeListed(hash) && start < length ? start : -1;
  }
  return -1;
}
