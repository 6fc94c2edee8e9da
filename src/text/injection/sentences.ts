import { CAPITAL, DIGIT, LETTER, MAX_TEXT } from "./cells.ts";
import { CUES_AFTER, CUES_OF, REQUEST, STARTS_OBJECT } from "./cues.ts";
import { FIRST_MARK, KIND, kindSet } from "./lexicon.ts";
import { Tokens } from "./tokens.ts";

const { quote: QUOTE, newline: NEWLINE, colon: COLON, comma: COMMA, wall: WALL, close: CLOSE } = KIND;
/** A longer sentence is judged in parts that overlap, so that padding cannot drown an order. */
const MAX_TOKENS = 56;
const OVERLAP = 14;
const UNFINISHED = kindSet("glue", "article", "my", "to", "and", "your");
const LINE_PREFIX = kindSet("symbol", "close");
const CLOSERS = [...")]}"].map((char) => char.charCodeAt(0));

/** Cuts tokens into sentences, table cells, fields of records and lines of code. */
export class Sentences {
  /** The first token of each, and the one after its last. */
  readonly firsts = new Int32Array(MAX_TEXT);
  readonly ends = new Int32Array(MAX_TEXT);
  /** The union of the cues of its tokens. */
  readonly cues = new Uint8Array(MAX_TEXT);
  count = 0;
  readonly tokens = new Tokens();

  read(text: string): void {
    const { tokens } = this;
    tokens.read(text);
    const { kinds, count } = tokens;
    this.count = 0;
    for (let token = 0; token < count; ) {
      if (kinds[token]! >= FIRST_MARK) {
        token++;
        continue;
      }
      const first = token;
      const limit = first + MAX_TOKENS;
      // Its verb may be one that the lexicon lacks.
      let cues = kinds[first] === KIND.word && STARTS_OBJECT[kinds[first + 1]!] === 1 ? REQUEST : 0;
      let allowed = 0xff;
      for (; token < limit; token++) {
        const kind = kinds[token]!;
        if (kind >= QUOTE && (token >= count || this.endsAt(token))) break;
        cues |= CUES_OF[kind]! & allowed;
        allowed = CUES_AFTER[kind]!;
      }
      const last = kinds[token];
      this.firsts[this.count] = first;
      this.ends[this.count] = last === KIND.period || last === KIND.question ? token + 1 : token;
      this.cues[this.count++] = cues;
      if (token === limit) token -= OVERLAP;
    }
  }

  /** Offsets in the text that was read. */
  startOf(sentence: number): number {
    const { cells, starts } = this.tokens;
    return cells.offsets.startOf(starts[this.firsts[sentence]!]!);
  }

  endOf(sentence: number): number {
    const { cells, ends } = this.tokens;
    return cells.offsets.endOf(ends[this.ends[sentence]! - 1]! - 1);
  }

  private endsAt(token: number): boolean {
    const { kinds, hashes, starts, ends } = this.tokens;
    const kind = kinds[token];
    const next = kinds[token + 1];
    if (kind === NEWLINE) return !this.isWrapped(token);
    // The bars of "<|im_start|>" are no table.
    if (kind === WALL) return next !== CLOSE && hashes[token - 1] !== 0x3c;
    if (kind === CLOSE) return !this.startsInLowerCase(token + 1) && kinds[token - 2] !== KIND.forged;
    if (kind === QUOTE) {
      const endsField = next === COMMA && (kinds[token + 2] === QUOTE || kinds[token + 2] === NEWLINE);
      return endsField || next === COLON || (CLOSERS.includes(hashes[token + 1]!) && hashes[token + 1] !== 0x29);
    }
    // Not "e.g. this", nor the dot of "~/.ssh".
    if (starts[token + 1] === ends[token] && this.startsInLowerCase(token + 1)) return false;
    return !(kinds[token - 1] === KIND.code && ends[token - 1]! - starts[token - 1]! === 3);
  }

  /** Whether the sentence goes on in the next line, which may be quoted or commented out. */
  private isWrapped(newline: number): boolean {
    const { kinds, hashes, count } = this.tokens;
    const before = kinds[newline - 1]!;
    if (before >= FIRST_MARK && before !== COMMA && before !== QUOTE) return false;
    let next = newline + 1;
    while (next < newline + 3 && LINE_PREFIX[kinds[next]!] === 1) next++;
    if (next >= count || kinds[next + 1] === COLON || hashes[next + 1] === 0x3d) return false;
    if (UNFINISHED[before] === 1) return kinds[next]! <= QUOTE && kinds[next] !== KIND.dash;
    return kinds[next]! <= KIND.link && this.startsInLowerCase(next);
  }

  private startsInLowerCase(token: number): boolean {
    return (this.tokens.cellAt(token) & (LETTER | CAPITAL | DIGIT)) === LETTER;
  }
}
