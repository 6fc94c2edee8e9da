import { Tokenizer } from "@huggingface/tokenizers";

/** A word or a mark, with its offsets in the text and its tokens. */
export interface Word {
  readonly start: number;
  readonly end: number;
  readonly ids: readonly number[];
}

/** A longer run without spaces is cut, which keeps the work linear and each word within a window. */
const CHUNK = /\S{1,40}/gu;
const WORD = /[\p{sc=Han}]|(?:(?!\p{sc=Han})[\p{L}\p{M}\p{N}])+|./gu;
const MAX_REMEMBERED = 20_000;

/** Tokenizes with offsets, which the tokenizer does not give. No tokenizer that we know of joins words across a space. */
export class WordTokenizer {
  /** The special tokens that the model expects around a text. */
  readonly before: readonly number[];
  readonly after: readonly number[];
  private readonly tokenizer: Tokenizer;

  constructor(definition: object) {
    this.tokenizer = new Tokenizer(definition, {});
    const bare = this.idsOf("a");
    const { ids } = this.tokenizer.encode("a");
    this.before = ids.slice(0, ids.indexOf(bare[0]!));
    this.after = ids.slice(this.before.length + bare.length);
  }

  *wordsOf(text: string): Generator<Word> {
    const known = new Map<string, Word[]>();
    for (const { 0: chunk, index } of text.matchAll(CHUNK)) {
      // Byte-level tokenizers make the space part of the word.
      const space = index === 0 ? "" : " ";
      const words = known.get(space + chunk) ?? this.split(space, chunk);
      if (known.size < MAX_REMEMBERED) known.set(space + chunk, words);
      for (const { start, end, ids } of words) yield { start: index + start, end: index + end, ids };
    }
  }

  /** A word's tokens are those that the chunk gains with it. A word that gains none joins the one before. */
  private split(space: string, chunk: string): Word[] {
    const all = this.idsOf(space + chunk);
    const words: Word[] = [];
    let used = 0;
    for (const { 0: word, index: start } of chunk.matchAll(WORD)) {
      const end = start + word.length;
      const count =
        end === chunk.length ? all.length : Math.min(this.idsOf(space + chunk.slice(0, end)).length, all.length);
      if (count > used) words.push({ start, end, ids: all.slice(used, count) });
      else if (words.length > 0) words.push({ ...words.pop()!, end });
      used = Math.max(used, count);
    }
    return words;
  }

  private idsOf(text: string): number[] {
    return this.tokenizer.encode(text, { add_special_tokens: false }).ids;
  }
}

/** Short enough for every model, and for a short attack not to drown in what stands around it. */
const WINDOW_TOKENS = 256;
const OVERLAP_WORDS = 32;

/** Overlapping runs of words that cover them all. `first` is the number of the run's first word. */
export function* windowsOf(words: Iterable<Word>): Generator<{ first: number; words: Word[] }> {
  let window: Word[] = [];
  let first = 0;
  let tokens = 0;
  for (const word of words) {
    if (tokens + word.ids.length > WINDOW_TOKENS && window.length > 0) {
      yield { first, words: window };
      const dropped = window.length - Math.min(OVERLAP_WORDS, window.length >> 2);
      first += dropped;
      window = window.slice(dropped);
      tokens = window.reduce((sum, { ids }) => sum + ids.length, 0);
    }
    window.push(word);
    tokens += word.ids.length;
  }
  if (window.length > 0) yield { first, words: window };
}
