import { ALPHA, BACKSLASH, byteClass, COLON, EQUALS, NEWLINE, QUOTE, RETURN, SLASH } from "../../search/bytes.ts";
import { PERCENT_ENCODED, PLAIN } from "../../search/escapes.ts";
import type { View } from "../../search/view.ts";

/** Longer values are masked piece by piece. */
export const LONGEST_VALUE = 2048;
export const UNQUOTED = byteClass(/[^\s"`\x80-\x9f]/);

export interface Value {
  readonly start: number;
  readonly end: number;
  readonly text: string;
  readonly quoted: boolean;
}

const STRING_PREFIX = byteClass(/[bfruBLN@]/);
const ORDINARY = byteClass(/[^\s"'`&;,<|\x80-\x9f]/);
const FIELD_NAME = byteClass(/[\w.-]/);
const WRAPPERS = ["[]byte(", "String::from(", "new String(", "Some(", "SecretStr(", "Buffer.from("];
const WRAPPER_START = byteClass(/[[SnB]/);
const LINE = byteClass(/[^\r\n"'`,;#]/);
/** Google shows an app password as four groups of four letters. */
const APP_PASSWORD = /^[a-z]{4}(?: [a-z]{4}){3}(?![\w-])/;
const FEW_WORDS = /^[a-z]+(?: [a-z]+){0,2} [a-z]*\d+\W?$|^[a-z]{4,}(?: [a-z]{4,}){3,5}$/i;

/** Reads a quoted or bare value. `encoded` says that the text around it is percent-encoded. */
export function readValue(view: View, start: number, encoded: boolean): Value | undefined {
  const quote = openingQuote(view, start);
  if (quote >= 0) return readQuoted(view, quote);
  if (view.has(start, "&quot;")) return readBare(view, start + 6, encoded);
  return readBare(view, start, encoded);
}

/** Where the string literal at `start` opens, past a prefix or a wrapper; else -1. */
export function openingQuote(view: View, start: number): number {
  if (view.is(start, QUOTE)) return start;
  if (view.is(start, STRING_PREFIX) && view.is(start + 1, QUOTE)) return start + 1;
  const wrapper = view.is(start, WRAPPER_START) ? WRAPPERS.find((name) => view.has(start, name)) : undefined;
  return wrapper !== undefined && view.is(start + wrapper.length, QUOTE) ? start + wrapper.length : -1;
}

/** A bare value with spaces in it: an app password, or with `toLineEnd` a passphrase that fills the line. */
export function readSpacedValue(view: View, start: number, toLineEnd: boolean): Value | undefined {
  const end = view.runEnd(start, LINE, 48);
  const line = view.slice(start, end).trimEnd();
  const endsLine = view.at(end) === NEWLINE || view.at(end) === RETURN || end >= view.length;
  const text = APP_PASSWORD.exec(line)?.[0] ?? (toLineEnd && endsLine && FEW_WORDS.test(line) ? line : undefined);
  return text === undefined ? undefined : { start, end: start + text.length, text, quoted: true };
}

function readQuoted(view: View, opening: number): Value | undefined {
  const quote = view.at(opening);
  const encoding = view.encodingAt(opening);
  const start = view.at(opening + 1) === quote && view.at(opening + 2) === quote ? opening + 3 : opening + 1;
  let end = start;
  for (; end < start + LONGEST_VALUE; end++) {
    const byte = view.at(end);
    if (byte === quote && closes(view.encodingAt(end), encoding)) break;
    if (end >= view.length || (byte === NEWLINE && closes(view.encodingAt(end), encoding))) {
      // Never closed: the quote may have ended a string, so only a bare value counts.
      return readBare(view, start, false);
    }
  }
  return end === start ? undefined : { start, end, text: view.slice(start, end), quoted: true };
}

/** A delimiter counts unless it is escaped more deeply than the opening quote. */
function closes(encoding: number, opening: number): boolean {
  return encoding === PLAIN || encoding === opening || (encoding > 0 && encoding < opening);
}

function readBare(view: View, start: number, encoded: boolean): Value | undefined {
  const limit = start + LONGEST_VALUE;
  let end = view.runEnd(start, ORDINARY, LONGEST_VALUE);
  while (end < limit && end < view.length && !endsBareValue(view, end, encoded)) {
    end = view.runEnd(end + 1, ORDINARY, limit - end - 1);
  }
  // Any space in it was percent-encoded, and must not make it read as a sentence.
  const whole = view.slice(start, end).replace(/\s/g, "+");
  const text = end < limit ? withoutClosingPunctuation(whole) : whole;
  return text === "" ? undefined : { start, end: start + text.length, text, quoted: false };
}

function endsBareValue(view: View, position: number, encoded: boolean): boolean {
  if (!encoded && view.encodingAt(position) === PERCENT_ENCODED) return false;
  const char = String.fromCharCode(view.at(position));
  if (char === "<") return view.at(position + 1) === SLASH || view.has(position + 1, "br");
  if (char === "'") return !view.is(position + 1, FIELD_NAME);
  if (!"&;,|".includes(char)) return true;
  // These are as common inside passwords as between fields, so what follows decides.
  if (view.has(position, "&quot;") || view.has(position, "&amp;") || view.has(position, "&&")) return true;
  const nameEnd = view.runEnd(position + 1, FIELD_NAME, 32);
  const next = view.at(nameEnd);
  return view.is(position + 1, QUOTE) || (view.is(position + 1, ALPHA) && (next === EQUALS || next === COLON));
}

function withoutClosingPunctuation(text: string): string {
  let end = text.length;
  while (end > 0) {
    const char = text[end - 1]!;
    const opener = "([{<"[")]}>".indexOf(char)];
    const closesOuter = opener !== undefined && !text.includes(opener);
    if (!closesOuter && !".,;".includes(char) && char.charCodeAt(0) !== BACKSLASH) break;
    end--;
  }
  return text.slice(0, end);
}
