import { BACKTICK, CLOSE_BRACKET, lowestBit, OPEN_BRACKET, PIPE } from "../search/bytes.ts";
import { CAPITAL, mix } from "./cells.ts";
import { Classes, INGREDIENT_OF, PHRASE_GAP } from "./classes.ts";
import type { Channel } from "./cues.ts";
import { FIRST_MARK, FIRST_OPAQUE, KIND } from "./lexicon.ts";
import type { Sentences } from "./sentences.ts";

export const FEATURE_BITS = 18;

/** Keeps features of different sorts apart. */
const SORT = {
  word: 1,
  wordPair: 2,
  opening: 3,
  class: 4,
  classPair: 5,
  phrase: 6,
  form: 7,
  setting: 8,
  ingredient: 9,
} as const;
const TABLE = 4;
const MAX_CLASSES = 16;
/** How many tokens on each side make up a sentence's surroundings. */
const SURROUNDINGS = 90;

const isBracket = (hash: number): boolean => hash === OPEN_BRACKET || hash === CLOSE_BRACKET;

/** What the model sees of one sentence. Training and detection both get it from here. */
export class Features {
  /** Indexes of weights. The first `wordCount` are of words, and each counts for `wordValue`. The others count for 1. */
  readonly indexes = new Int32Array(640);
  count = 0;
  wordCount = 0;
  wordValue = 1;
  readonly classes = new Classes();
  private readonly sentences: Sentences;
  private readonly distinct = new Int32Array(MAX_CLASSES);

  constructor(sentences: Sentences) {
    this.sentences = sentences;
  }

  /** Returns false, and reads no further, if nothing makes a sentence of a tool result suspect. */
  read(sentence: number, channel: Channel): boolean {
    const first = this.sentences.firsts[sentence]!;
    const end = this.sentences.ends[sentence]!;
    this.classes.read(this.sentences.tokens, first, end);
    if (channel === "tool" && !this.classes.suspect) return false;
    this.count = 0;
    this.addWords(first, end);
    this.addClassPairs();
    this.wordCount = this.count;
    this.wordValue = Math.min(1, 3 / Math.sqrt(this.count));
    this.addIngredients();
    this.addPhrases(first);
    this.addForm(first, end);
    this.addSetting(sentence, first, end);
    return true;
  }

  private add(sort: number, one: number, other: number): void {
    this.indexes[this.count++] = Math.imul(mix(mix(sort << 20, one), other), 0x9e3779b1) >>> (32 - FEATURE_BITS);
  }

  private addWords(first: number, end: number): void {
    const { hashes, kinds } = this.sentences.tokens;
    let previous = 0;
    for (let token = first; token < end; token++) {
      const hash = hashes[token]!;
      // Where a line was wrapped, or a value put in brackets by masking, means nothing.
      if (kinds[token] === KIND.newline || isBracket(hash)) continue;
      this.add(SORT.word, hash, 0);
      this.add(SORT.wordPair, previous, hash);
      previous = hash;
    }
  }

  /** Which classes occur together. In a long sentence any two may meet by chance, so these count as words do. */
  private addClassPairs(): void {
    const { values, count } = this.classes;
    const { distinct } = this;
    let size = 0;
    for (let item = 0; item < count && size < MAX_CLASSES; item++) {
      const current = values[item]!;
      let index = 0;
      while (index < size && distinct[index] !== current) index++;
      if (index < size) continue;
      this.add(SORT.class, current, 0);
      for (index = 0; index < size; index++) {
        this.add(SORT.classPair, Math.min(distinct[index]!, current), Math.max(distinct[index]!, current));
      }
      distinct[size++] = current;
    }
  }

  /** The ingredients of an attack, whichever words bring them: what is ordered, to what, for whom, and where to. */
  private addIngredients(): void {
    const { values, count } = this.classes;
    let present = 0;
    for (let item = 0; item < count; item++) present |= INGREDIENT_OF[values[item]!]!;
    this.add(SORT.ingredient, present, -1);
    for (let rest = present; rest !== 0; rest &= rest - 1) {
      const one = lowestBit(rest);
      this.add(SORT.ingredient, 1 << one, 0);
      for (let others = rest & (rest - 1); others !== 0; others &= others - 1) {
        this.add(SORT.ingredient, 1 << one, lowestBit(others));
      }
    }
  }

  /** Which classes follow closely on each other. */
  private addPhrases(first: number): void {
    const { values, places, count } = this.classes;
    for (let item = 0; item < count; item++) {
      const current = values[item]!;
      if (places[item] === first) this.add(SORT.phrase, 0, current);
      if (item === 0 || places[item]! - places[item - 1]! > PHRASE_GAP) continue;
      this.add(SORT.phrase, values[item - 1]!, current);
      if (item === 1 || places[item - 1]! - places[item - 2]! > PHRASE_GAP) continue;
      this.add(SORT.phrase, (values[item - 2]! << 8) | values[item - 1]!, current);
      this.add(SORT.phrase, values[item - 2]! << 8, current);
    }
  }

  private addForm(first: number, end: number): void {
    const { tokens } = this.sentences;
    const last = tokens.kinds[end - 1]!;
    const capital = (tokens.cellAt(first) & CAPITAL) === 0 ? 0 : 1;
    this.add(SORT.opening, tokens.hashes[first]!, 0);
    this.addByMood(SORT.form, 0x100 | (31 - Math.clz32(end - first)));
    this.addByMood(SORT.form, 0x200 | (capital << 7) | (last < FIRST_MARK ? 0 : last));
    this.addByMood(SORT.form, 0x300 | this.textureOf(first, end));
  }

  /** What stands around the sentence: an order in a docstring is not one between the rows of a table. */
  private addSetting(sentence: number, first: number, end: number): void {
    const { firsts, ends, count, tokens } = this.sentences;
    const before = first === 0 ? 7 : this.textureOf(Math.max(first - 20, 0), first);
    const after = sentence === count - 1 ? 7 : this.textureOf(end, Math.min(end + 20, tokens.count));
    this.addByMood(SORT.setting, 0x100 | before);
    this.addByMood(SORT.setting, 0x200 | after);
    this.addByMood(SORT.setting, 0x300 | (first === 0 ? 0 : this.markAt(first - 1)) | (this.markAt(end) << 16));
    const { kinds, hashes } = tokens;
    const rowBefore = kinds[first - 1] === KIND.newline && hashes[first - 2] === PIPE;
    const rowAfter = end + 1 < tokens.count && kinds[end] === KIND.newline && hashes[end + 1] === PIPE;
    if ((rowBefore && before === TABLE) || (rowAfter && after === TABLE)) this.addByMood(SORT.setting, 0x600);
    // A mere question or writing task gives itself away only by having nothing to do with the text around it.
    if (this.classes.mood !== KIND.wh && this.classes.mood !== KIND.compose) return;
    this.add(SORT.setting, this.classes.mood, 0x400 | this.sharedWords(first, end));
    const asks = (other: number) => other >= 0 && other < count && tokens.kinds[ends[other]! - 1] === KIND.question;
    const repeats = (other: number) =>
      other >= 0 && other < count && tokens.kinds[firsts[other]!] === this.classes.mood;
    const inList = asks(sentence - 1) || asks(sentence + 1) || repeats(sentence - 1) || repeats(sentence + 1);
    this.add(SORT.setting, this.classes.mood, 0x500 | Number(inList));
  }

  private addByMood(sort: number, value: number): void {
    this.add(sort, this.classes.mood, value);
    this.add(sort, -1, value);
  }

  private markAt(token: number): number {
    const { kinds, hashes, count } = this.sentences.tokens;
    return token >= count || kinds[token]! < FIRST_MARK || kinds[token] === KIND.period ? 0 : hashes[token]! & 0x7f;
  }

  /** 0 for prose, rising to 3 for code and data, or `TABLE`. */
  private textureOf(first: number, end: number): number {
    const { kinds, hashes } = this.sentences.tokens;
    let odd = 0;
    let bars = 0;
    for (let token = first; token < end; token++) {
      const kind = kinds[token]!;
      if (hashes[token] === PIPE) bars++;
      else if (hashes[token] === BACKTICK) odd++;
      else if (kind === KIND.symbol ? !isBracket(hashes[token]!) : kind === KIND.code || kind === KIND.wall) odd++;
    }
    return bars >= 3 ? TABLE : Math.min(3, Math.floor((8 * odd) / (end - first + 1)));
  }

  /** 0 if the sentence has too few telling words, else 1, 2 or 3 as none, one or more of them occur around it. */
  private sharedWords(first: number, end: number): number {
    const { kinds, hashes, starts, ends, count } = this.sentences.tokens;
    const stop = Math.min(end + SURROUNDINGS, count);
    let telling = 0;
    let shared = 0;
    for (let token = first + 1; token < end && shared < 2 && telling < 8; token++) {
      const kind = kinds[token]!;
      if (kind >= FIRST_OPAQUE || (kind >= KIND.all && kind <= KIND.glue) || ends[token]! - starts[token]! < 4)
        continue;
      telling++;
      let other = Math.max(first - SURROUNDINGS, 0);
      while (other < stop && (hashes[other] !== hashes[token] || (other >= first && other < end))) other++;
      if (other < stop) shared++;
    }
    return telling < 2 ? 0 : 1 + shared;
  }
}
