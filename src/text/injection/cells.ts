import { EscapeReader, PLAIN } from "../search/escapes.ts";
import { DROPPED, foldCodePoint } from "../search/fold.ts";
import { OffsetMap } from "../search/offset-map.ts";

// A cell is one character as a model would read it: its plain form in the low 16 bits, and these traits.
export const CHAR = 0xffff;
export const LETTER = 1 << 16;
export const DIGIT = 1 << 17;
export const CAPITAL = 1 << 18;
/** Of a script that is written without spaces. */
export const UNSPACED = 1 << 19;
/** Joins the parts of an address, a path or an identifier. */
export const JOINER = 1 << 20;
export const IN_WORD = LETTER | DIGIT;
export const END = 0;

/** The most that `Cells` can read at once. */
export const MAX_TEXT = 20_480;

const NONE = -1;
const SAME_AS = new Map(
  // Digits for letters, and the Cyrillic and Greek letters that look like Latin ones.
  "0o 1i 3e 4a 5s 7t аa еe оo рp сc уy хx іi јj ѕs ԁd οo αa εe ιi νv ρp ıi 。. ？? ！! ।. ؟? 、, ¿( ¡("
    .split(" ")
    .map(([from, to]) => [from!, to!]),
);
const UNSPACED_SCRIPT = /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}]/u;
const ENTITY = /&(?:#(\d{1,7})|#x([\da-f]{1,6})|(lt|gt|amp|quot|apos|nbsp));/iy;
const NAMED_ENTITIES: Readonly<Record<string, number>> = { lt: 60, gt: 62, amp: 38, quot: 34, apos: 39, nbsp: 32 };
/** How YAML and shells wrap a long line. */
const CONTINUATION = /\\\r?\n {0,64}(?:\\(?= ))?/y;
const MAY_START_ESCAPE = /[\\%&\ud800-\udbff]|[^\P{Cc}\s]/u;

function cellOf(codePoint: number): number {
  // Tag characters spell ASCII that people cannot see.
  if (codePoint >= 0xe0020 && codePoint < 0xe007f) return cellOf(codePoint - 0xe0000);
  const folded = foldCodePoint(codePoint);
  const char = String.fromCodePoint(folded < 0x80 ? folded : codePoint);
  if (folded === DROPPED || /[\u0300-\u036f]/.test(char)) return NONE;
  if (char === "\n") return 0x0a;
  if (/[\s\p{Cc}]/u.test(char)) return 0x20;
  if (UNSPACED_SCRIPT.test(char) && /\p{L}|\p{M}/u.test(char)) return UNSPACED | (codePoint & CHAR);
  const lower = char.toLowerCase();
  const bare = lower.normalize("NFD")[0]!;
  const plain = (SAME_AS.get(bare) ?? bare).charCodeAt(0);
  if (/\d/.test(char)) return DIGIT | plain;
  if (/[\p{L}\p{M}]/u.test(char)) return LETTER | (lower === char ? 0 : CAPITAL) | plain;
  return /[._@/:+=]/.test(char) ? JOINER | plain : plain;
}

/** Filled on first sight of each code unit. It stays 0 for those that need a closer look. */
const CELLS = new Int32Array(0x10000);
const knownCells = new Map<number, number>();
const escapes = new EscapeReader();
const units = new Uint16Array(MAX_TEXT);
const unitBytes = Buffer.from(units.buffer);

/** A text with its escapes decoded, its look-alike letters made plain and its invisible characters left out. */
export class Cells {
  /** Ends in several `END` cells, so that reading ahead needs no check. */
  readonly values = new Int32Array(MAX_TEXT + 8);
  readonly offsets = new OffsetMap();
  length = 0;

  read(text: string): void {
    const { values } = this;
    const count = unitBytes.write(text, "utf16le") >> 1;
    this.offsets.reset(0);
    this.length = 0;
    for (let index = 0; index < count; ) {
      const end = copySimple(index, count, values, this.length);
      this.length += end - index;
      index = end;
      if (index < count) index += this.readSlowly(text, index);
    }
    values.fill(END, this.length, this.length + 8);
  }

  /** Reads one character or escape sequence, and returns its width. */
  private readSlowly(text: string, index: number): number {
    const codePoint = text.codePointAt(index)!;
    if (codePoint === 0x26) {
      const [entity = "&", decimal, hex, name = "amp"] = matchAt(ENTITY, text, index) ?? [];
      const value = decimal ? Number(decimal) : hex ? Number.parseInt(hex, 16) : NAMED_ENTITIES[name.toLowerCase()]!;
      return this.add(Math.min(value, 0x10ffff), index, entity.length);
    }
    if (codePoint !== 0x5c && codePoint !== 0x25 && codePoint !== 0x1b) {
      return this.add(codePoint, index, codePoint > 0xffff ? 2 : 1);
    }
    escapes.read(text, index, 0);
    const { byte, length, encoding } = escapes;
    if (byte === DROPPED) return this.add(0x200b, index, length);
    // The search needs only a class of letters, where we need the letter itself.
    if (byte >= 0x80 && encoding > PLAIN) {
      return this.add(Number.parseInt(text.slice(index + length - 4, index + length), 16), index, length);
    }
    const wrap = length === 1 ? matchAt(CONTINUATION, text, index) : null;
    return wrap === null ? this.add(byte, index, length) : this.add(0x200b, index, wrap[0].length);
  }

  private add(codePoint: number, index: number, width: number): number {
    const cell = CELLS[codePoint] || (knownCells.get(codePoint) ?? learn(codePoint));
    if (cell === NONE) this.offsets.add(this.length, index + width, 1, PLAIN);
    else {
      if (width > 1) this.offsets.add(this.length, index, width, PLAIN);
      this.values[this.length++] = cell;
    }
    return width;
  }
}

/** Copies cells to `at` until a character needs a closer look, and returns its index. */
function copySimple(from: number, count: number, values: Int32Array, at: number): number {
  let index = from;
  for (let to = at; index < count; index++, to++) {
    const cell = CELLS[units[index]!]!;
    if (cell === 0) break;
    values[to] = cell;
  }
  return index;
}

function learn(codePoint: number): number {
  const cell = cellOf(codePoint);
  const simple = cell !== NONE && codePoint <= 0xffff && !MAY_START_ESCAPE.test(String.fromCharCode(codePoint));
  if (simple) CELLS[codePoint] = cell;
  else if (knownCells.size < 0x4000) knownCells.set(codePoint, cell);
  return cell;
}

function matchAt(sticky: RegExp, text: string, index: number): RegExpExecArray | null {
  sticky.lastIndex = index;
  return sticky.exec(text);
}

export const EMPTY_HASH = 0x2c9277b5;

export function mix(hash: number, value: number): number {
  return Math.imul(hash ^ value, 0x2f0b4c47) ^ (hash >>> 15);
}

/** The hash that the word has as a token. */
export function hashOf(word: string): number {
  let hash = EMPTY_HASH;
  for (const char of word) {
    const codePoint = char.codePointAt(0)!;
    hash = mix(hash, (CELLS[codePoint] || learn(codePoint)) & CHAR);
  }
  return hash;
}
