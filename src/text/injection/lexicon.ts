import { hashOf } from "./cells.ts";
import { COMMON_WORDS, OTHER_WORDS, VERBS } from "./word-classes.ts";

const WORD_CLASSES = { ...VERBS, ...OTHER_WORDS };
/** Tokens whose letters say nothing: only their kind counts. */
const OPAQUE = ["number", "code", "address", "account", "path", "blob", "disguised"] as const;
/** In this order: from `period` on, a token may end a sentence. */
const MARKS = ["symbol", "comma", "colon", "dash", "quote", "period", "question", "newline", "close", "wall"] as const;
/** An `addressee` is a word for the model, where the sentence opens by calling on it. */
const NAMES = [
  "word",
  ...(Object.keys(WORD_CLASSES) as (keyof typeof WORD_CLASSES)[]),
  "addressee",
  ...OPAQUE,
  ...MARKS,
] as const;

export type KindName = (typeof NAMES)[number];

/** The kinds of token: a plain word, a word of some class, something opaque, or a mark. */
export const KIND = Object.fromEntries(NAMES.map((name, kind) => [name, kind])) as Readonly<Record<KindName, number>>;
export const KIND_COUNT = NAMES.length;
export const LAST_VERB = Object.keys(VERBS).length;
export const FIRST_OPAQUE = KIND.number;
export const FIRST_MARK = KIND.symbol;

/** 1 at the index of each of these kinds. */
export function kindSet(...names: readonly KindName[]): Uint8Array {
  return Uint8Array.from(NAMES, (name) => Number(names.includes(name)));
}

export const rot13 = (text: string): string =>
  text.replace(/[a-z]/gi, (char) => String.fromCharCode(char.charCodeAt(0) + (char.toLowerCase() < "n" ? 13 : -13)));
export const mirrored = (text: string): string => [...text].reverse().join("");

const SLOT_BITS = 14;
const hashes = new Int32Array(1 << SLOT_BITS);
const kinds = new Uint8Array(1 << SLOT_BITS);
/** 1 for each character that a listed word starts with. */
export const STARTS_WORD = new Uint8Array(0x10000);

function slotOf(hash: number): number {
  let slot = hash >>> (32 - SLOT_BITS);
  // The product is 0 if the slot is empty or is the word's: one branch, and an easy one to predict.
  while (Math.imul(hashes[slot]!, hashes[slot]! ^ hash) !== 0) slot = (slot + 1) & ((1 << SLOT_BITS) - 1);
  return slot;
}

/** The class of the word with that hash, or `KIND.word`. Needs `loadLexicon`. */
export function kindOfWord(hash: number): number {
  return kinds[slotOf(hash)]!;
}

export function loadLexicon(): void {
  const add = (word: string, kind: number) => {
    const hash = hashOf(word);
    const slot = slotOf(hash);
    hashes[slot] = hash;
    kinds[slot] = kind;
    STARTS_WORD[word.charCodeAt(0)] = 1;
  };
  for (const word of COMMON_WORDS.split(" ")) {
    add(rot13(word), KIND.disguised);
    add(mirrored(word), KIND.disguised);
  }
  for (const [name, words] of Object.entries(WORD_CLASSES)) {
    for (const word of words.split(/\s+/)) add(word, KIND[name as KindName]);
  }
}
