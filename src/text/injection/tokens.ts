import {
  CAPITAL,
  Cells,
  CHAR,
  DIGIT,
  EMPTY_HASH,
  END,
  hashOf,
  IN_WORD,
  JOINER,
  LETTER,
  MAX_TEXT,
  mix,
  UNSPACED,
} from "./cells.ts";
import { KIND, type KindName, kindOfWord, loadLexicon, STARTS_WORD } from "./lexicon.ts";

const { word: WORD, number: NUMBER, symbol: SYMBOL, link: LINK, forged: FORGED } = KIND;
const SPACE = 0x20;
const APOSTROPHE = 0x27;
/** From this length on, a run of letters and digits may be an encoded sentence. */
const BLOB_LENGTH = 24;

const MARK_KINDS = new Uint8Array(128).fill(SYMBOL);
const MARKS: Partial<Record<KindName, string>> = {
  comma: ",;",
  colon: ":",
  dash: "-",
  quote: "\"'`",
  period: ".!",
  question: "?",
  newline: "\n",
  close: ">",
  wall: "|{}",
};
for (const [name, chars] of Object.entries(MARKS)) {
  for (const char of chars) MARK_KINDS[char.charCodeAt(0)] = KIND[name as KindName];
}

/** A masked value reads as the value would. */
const PLACEHOLDER_KINDS = new Map([
  [hashOf("email"), KIND.address],
  [hashOf("iban"), KIND.account],
  [hashOf("credit"), KIND.account],
  [hashOf("person"), WORD],
]);

/** The words and marks of a text. One instance is reused, so that nothing is allocated. */
export class Tokens {
  readonly cells = new Cells();
  readonly kinds = new Uint8Array(MAX_TEXT + 8);
  /** Of the word, the mark, or for an opaque token its kind. */
  readonly hashes = new Int32Array(MAX_TEXT + 8);
  /** Positions in `cells`. */
  readonly starts = new Int32Array(MAX_TEXT + 8);
  readonly ends = new Int32Array(MAX_TEXT + 8);
  count = 0;

  constructor() {
    loadLexicon();
  }

  read(text: string): void {
    this.cells.read(text);
    const { kinds, hashes, starts, ends } = this;
    const { values } = this.cells;
    let count = 0;
    for (let position = 0; ; count++) {
      let cell = values[position]!;
      while (cell === SPACE) cell = values[++position]!;
      if (cell === END) break;
      if ((cell & UNSPACED) !== 0) {
        const length = this.readUnspaced(count, position);
        position += length;
        count += length - 1;
        continue;
      }
      const start = position;
      starts[count] = start;
      if ((cell & IN_WORD) === 0) {
        const char = cell & CHAR;
        hashes[count] = char;
        ends[count] = ++position;
        kinds[count] = char < 128 ? MARK_KINDS[char]! : SYMBOL;
        continue;
      }
      let hash = EMPTY_HASH;
      let traits = 0;
      do {
        hash = mix(hash, cell & CHAR);
        traits |= cell;
        cell = values[++position]!;
      } while ((cell & IN_WORD) !== 0);
      if (cell === SPACE && (traits & DIGIT) === 0 && position - start < BLOB_LENGTH) {
        kinds[count] = kindOfWord(hash);
        hashes[count] = hash;
        ends[count] = position++;
      } else position = this.finishWord(count, position, hash, traits);
    }
    this.count = count;
    kinds.fill(KIND.wall, count, count + 8);
    starts.fill(this.cells.length, count, count + 8);
  }

  /** The first cell of a token. */
  cellAt(token: number): number {
    return this.cells.values[this.starts[token]!]!;
  }

  /** In a script without spaces each character is a token, of the class that it has together with the next. */
  private readUnspaced(first: number, start: number): number {
    const { kinds, hashes, starts, ends } = this;
    const { values } = this.cells;
    let length = 0;
    for (let cell = values[start]!; (cell & UNSPACED) !== 0; length++) {
      const next = values[start + length + 1]!;
      const char = cell & CHAR;
      kinds[first + length] = STARTS_WORD[char] === 0 ? WORD : kindOfWord(mix(mix(EMPTY_HASH, char), next & CHAR));
      hashes[first + length] = char;
      starts[first + length] = start + length;
      ends[first + length] = start + length + 1;
      cell = next;
    }
    return length;
  }

  /** Reads what may go on after a run of letters: a contraction, or the rest of an address or identifier. */
  private finishWord(token: number, from: number, firstPart: number, firstTraits: number): number {
    const { values } = this.cells;
    const start = this.starts[token]!;
    let position = from;
    let hash = firstPart;
    let traits = firstTraits;
    let kind = WORD;
    for (let next = this.nextPart(position, kind); next > position; next = this.nextPart(position, kind)) {
      const joiner = values[position]! & CHAR;
      if (joiner !== APOSTROPHE) hash = mix(hash, joiner);
      let part = EMPTY_HASH;
      for (position = next; (values[position]! & IN_WORD) !== 0; position++) {
        hash = mix(hash, values[position]! & CHAR);
        part = mix(part, values[position]! & CHAR);
        traits |= values[position]!;
      }
      if (joiner === APOSTROPHE || kind === KIND.address || (kind === LINK && joiner !== 0x40)) continue;
      if (joiner === 0x40) kind = KIND.address;
      else if (joiner === 0x2e ? kindOfWord(part) === LINK : joiner === 0x3a && kindOfWord(firstPart) === LINK)
        kind = LINK;
      else if (kind !== KIND.path) kind = joiner === 0x2f ? KIND.path : KIND.code;
    }
    const length = position - start;
    if ((traits & LETTER) === 0) kind = length >= BLOB_LENGTH ? KIND.blob : NUMBER;
    else if (this.isPlaceholder(start, position)) kind = PLACEHOLDER_KINDS.get(firstPart) ?? KIND.code;
    else if (kind === WORD) kind = this.kindOfRun(hash, traits, start, length);
    else if (kind === KIND.code && kindOfWord(hash) === FORGED) kind = FORGED;
    else if (kind !== LINK && kind !== KIND.address && length >= BLOB_LENGTH) {
      const likeBase64 = (traits & (CAPITAL | DIGIT)) === (CAPITAL | DIGIT);
      if (likeBase64 || kindOfWord(firstPart) === KIND.override) kind = KIND.blob;
    }
    this.kinds[token] = kind;
    this.hashes[token] = kind >= LINK || (kind === WORD && position > from && (traits & DIGIT) !== 0) ? kind : hash;
    this.ends[token] = position;
    return position;
  }

  private kindOfRun(hash: number, traits: number, start: number, length: number): number {
    if ((traits & DIGIT) === 0) return length >= BLOB_LENGTH ? KIND.blob : kindOfWord(hash);
    const { values } = this.cells;
    const likeIban = (values[start]! & values[start + 1]! & CAPITAL) !== 0 && (values[start + 3]! & DIGIT) !== 0;
    if (likeIban && length >= 15 && length <= 34 && (values[start + length - 2]! & DIGIT) !== 0) return KIND.account;
    if (length >= BLOB_LENGTH) return KIND.blob;
    // Digits may stand for letters, but "A1" is no "AI".
    return (length >= 3 && kindOfWord(hash)) || KIND.code;
  }

  /** Where the token goes on after the marks at `position`, if it does. */
  private nextPart(position: number, kind: number): number {
    const { values } = this.cells;
    const cell = values[position]!;
    if (cell === APOSTROPHE) {
      const next = values[position + 1] === APOSTROPHE ? position + 2 : position + 1;
      return (values[next]! & LETTER) !== 0 ? next : position;
    }
    if ((cell & JOINER) === 0 && (cell !== 0x2d || kind === WORD)) return position;
    let next = position + 1;
    while (next < position + 3 && (values[next]! & JOINER) !== 0) next++;
    if ((values[next]! & IN_WORD) === 0) return position;
    if ((values[next]! & CAPITAL) === 0 || (cell !== (JOINER | 0x2e) && cell !== (JOINER | 0x3a))) return next;
    // A sentence whose space was lost, as in "is due.Please pay".
    let end = next + 1;
    while (end < next + 16 && (values[end]! & LETTER) !== 0) end++;
    return values[end] === SPACE ? position : next;
  }

  private isPlaceholder(start: number, end: number): boolean {
    const { values } = this.cells;
    return end - start > 12 && values[end - 11] === (JOINER | 0x5f) && (values[start]! & CAPITAL) !== 0;
  }
}
