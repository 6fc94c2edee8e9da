/**
 * Detectors read text as one byte per character. Latin-1 stands for itself. Letters of other
 * scripts are hashed into a range that keeps what detectors need to know: that they are letters.
 */

/** What reading past the end of the text gives. */
export const END = 0;
/** Scripts written without spaces take the range of the C1 controls. */
export const UNSPACED_FIRST = 0x80;
export const UNSPACED_COUNT = 30;
/** Other letters share the lower-case range of Latin-1. */
export const LETTER_FIRST = 0xe0;
export const LETTER_COUNT = 32;
/** Pads the text. The filter lets it stand for any byte that is still to come. */
export const UNKNOWN = 0x9e;
/** Any other symbol. */
export const SYMBOL = 0x9f;

/** 1 at the index of each member. */
export type ByteClass = Uint8Array;

export function byteClass(member: RegExp): ByteClass {
  const table = new Uint8Array(256);
  for (let byte = 1; byte < 256; byte++) {
    if (member.test(String.fromCharCode(byte))) table[byte] = 1;
  }
  return table;
}

export function complement(members: ByteClass): ByteClass {
  return members.map((member) => 1 - member);
}

export const ANY = new Uint8Array(256).fill(1);
export const DIGIT = byteClass(/\d/);
export const HEX = byteClass(/[\da-f]/i);
export const LOWER = byteClass(/[a-z]/);
export const UPPER = byteClass(/[A-Z]/);
export const ALPHA = byteClass(/[a-z]/i);
export const ALNUM = byteClass(/[a-z\d]/i);
export const NOT_ALNUM = complement(ALNUM);
export const WORD = byteClass(/\w/);
export const LETTER = byteClass(/[A-Za-z\xc0-\xff]/);
export const LETTER_OR_DIGIT = byteClass(/[A-Za-z\d\xc0-\xff]/);
export const UNSPACED = byteClass(/[\x80-\x9d]/);
export const BLANK = byteClass(/[ \t]/);
export const WHITESPACE = byteClass(/[ \t\r\n]/);
export const LINE_END = byteClass(/[\r\n]/);
export const IN_LINE = byteClass(/[^\r\n]/);
export const QUOTE = byteClass(/["'`]/);
export const BASE64 = byteClass(/[a-z\d+/]/i);
export const BASE64_PADDING = byteClass(/=/);
export const BASE64URL = byteClass(/[\w-]/);

export const TO_LOWER = Uint8Array.from({ length: 256 }, (_, byte) =>
  String.fromCharCode(byte).toLowerCase().charCodeAt(0),
);

export const NEWLINE = 0x0a;
export const RETURN = 0x0d;
export const SPACE = 0x20;
export const DOUBLE_QUOTE = 0x22;
export const PERCENT = 0x25;
export const APOSTROPHE = 0x27;
export const OPEN_PAREN = 0x28;
export const CLOSE_PAREN = 0x29;
export const PLUS = 0x2b;
export const COMMA = 0x2c;
export const HYPHEN = 0x2d;
export const DOT = 0x2e;
export const SLASH = 0x2f;
export const ZERO = 0x30;
export const COLON = 0x3a;
export const LESS_THAN = 0x3c;
export const EQUALS = 0x3d;
export const GREATER_THAN = 0x3e;
export const AT_SIGN = 0x40;
export const OPEN_BRACKET = 0x5b;
export const BACKSLASH = 0x5c;
export const CLOSE_BRACKET = 0x5d;
export const UNDERSCORE = 0x5f;
export const BACKTICK = 0x60;
export const PIPE = 0x7c;

/** An index below 1,024 for two ASCII letters, in either case. */
export function letterPair(first: number, second: number): number {
  return ((first & 31) << 5) | (second & 31);
}

/** The index of the lowest set bit, or -1. */
export function lowestBit(bits: number): number {
  return 31 - Math.clz32(bits & ((0 - bits) | 0));
}
