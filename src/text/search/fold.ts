import { LETTER_COUNT, LETTER_FIRST, SYMBOL, UNSPACED_COUNT, UNSPACED_FIRST } from "./bytes.ts";

/** The character is invisible, and detectors do not see it. */
export const DROPPED = 0x100;
/** The character may start an escape sequence; see `escapes.ts`. */
export const ESCAPE = 0x101;

const IGNORABLE = /\p{Default_Ignorable_Code_Point}/u;
const UNSPACED_SCRIPT = /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/u;
const LETTER = /[\p{L}\p{M}\p{Nd}]/u;
const LOOK_ALIKES: readonly (readonly [RegExp, string])[] = [
  [/[\u2010-\u2013\u2212]/, "-"],
  [/[\u2018\u2019]/, "'"],
  [/[\u201c-\u201e\u300c\u300d]/, '"'],
  [/[\u2028\u2029]/, "\n"],
];
/** Letters of short labels such as 密码 have bytes to themselves, which spares the filter false hits. */
const LABEL_LETTERS = "密码碼口令秘钥牌护照旅券驾驶证身份出生日비번암호토큰여권";
const LABEL_CODES = 8;
/** The zero of the Arabic, Persian, Devanagari, Bengali and Thai digits. */
const DIGIT_ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50];
/** These lead tag characters and mathematical letters, which fold as a pair. */
const FOLDING_HIGH_SURROGATES = [0xd835, 0xdb40];

/** The byte that detectors see for a character, or `DROPPED`. */
export function foldCodePoint(codePoint: number): number {
  if (codePoint <= 0xff) return codePoint === 0xa0 ? 0x20 : codePoint === 0xad ? DROPPED : codePoint;
  const char = String.fromCodePoint(codePoint);
  if (IGNORABLE.test(char)) return DROPPED;
  const plain = LOOK_ALIKES.find(([like]) => like.test(char))?.[1] ?? char.normalize("NFKC");
  if (plain.length === 1 && plain < "\x7f") return plain.charCodeAt(0);
  const zero = DIGIT_ZEROS.find((first) => codePoint >= first && codePoint < first + 10);
  if (zero !== undefined) return 0x30 + codePoint - zero;
  if (!LETTER.test(char)) return SYMBOL;
  if (LABEL_LETTERS.includes(char)) return UNSPACED_FIRST + (codePoint % LABEL_CODES);
  if (UNSPACED_SCRIPT.test(char)) return UNSPACED_FIRST + LABEL_CODES + (codePoint % (UNSPACED_COUNT - LABEL_CODES));
  return LETTER_FIRST + (char.toLowerCase().charCodeAt(0) % LETTER_COUNT);
}

// Beyond Latin-1 it is filled on first sight of each code unit, since classifying all of them would slow start-up.
const UNSEEN = 0xffff;
const FOLDED_UNITS = new Uint16Array(0x10000).fill(UNSEEN);
for (let unit = 0; unit <= 0xff; unit++) FOLDED_UNITS[unit] = foldCodePoint(unit);
for (const unit of [0x5c, 0x25, 0x1b, ...FOLDING_HIGH_SURROGATES]) FOLDED_UNITS[unit] = ESCAPE;

/** The byte for a UTF-16 code unit, or `DROPPED`, or `ESCAPE`. */
export function foldUnit(unit: number): number {
  const folded = FOLDED_UNITS[unit]!;
  if (folded !== UNSEEN) return folded;
  FOLDED_UNITS[unit] = foldCodePoint(unit);
  return FOLDED_UNITS[unit]!;
}

/** Folds the units from `start` for as long as each gives one byte, and returns how many did. */
export function foldSimpleUnits(units: Uint16Array, start: number, end: number, out: DataView, at: number): number {
  let index = start;
  for (; index + 4 <= end; index += 4) {
    const first = FOLDED_UNITS[units[index]!]!;
    const second = FOLDED_UNITS[units[index + 1]!]!;
    const third = FOLDED_UNITS[units[index + 2]!]!;
    const fourth = FOLDED_UNITS[units[index + 3]!]!;
    if ((first | second | third | fourth) > 0xff) break;
    out.setInt32(at + index - start, first | (second << 8) | (third << 16) | (fourth << 24), true);
  }
  return index - start;
}
