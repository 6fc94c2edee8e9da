import {
  ALPHA,
  BLANK,
  byteClass,
  COLON,
  COMMA,
  EQUALS,
  GREATER_THAN,
  HYPHEN,
  LESS_THAN,
  NEWLINE,
  OPEN_PAREN,
  QUOTE,
  UNSPACED,
  UPPER,
  WHITESPACE,
} from "../../search/bytes.ts";
import { LiteralSet } from "../../search/literal-set.ts";
import type { View } from "../../search/view.ts";
import { endsWord } from "../../search/words.ts";

/**
 * What connects a name to the value after it.
 * - `tight`: `NAME=value`, a flag, or an XML element, where even a bare word is a literal
 * - `loose`: `name = value` or `name: value`, where a bare word may be a variable
 * - `quoted`: a comparison or an argument, which counts only with a quoted value
 * - `said`: "the password is value"
 * - `beside`: only a space
 */
export type ConnectorKind = "tight" | "loose" | "quoted" | "said" | "beside";

/** The result of the latest `readConnector`. */
export const connector = { kind: "loose" as ConnectorKind, valueStart: 0 };

const NAME_CLOSER = byteClass(/["'`\])*]/);
const TYPE = byteClass(/[\w<>[\]?&|. ]/);
const EMPHASIS = byteClass(/\*/);
const BEFORE_VALUE_FIELD = byteClass(/[\s,]/);
const MAX_PROSE_WORDS = 6;

const VERBS = LiteralSet.ofWords([["is was are ist est es é è lautet это 是 为 為 は 는 은", true]]);
const ADVERBS = LiteralSet.ofWords([["now still just currently simply", true]]);
const PREPOSITIONS = LiteralSet.ofWords([["for of to on at in i we you für pour para de du", true]]);
const PARTICIPLES = LiteralSet.ofWords([["set changed reset updated", true]]);

function found(kind: ConnectorKind, valueStart: number): true {
  connector.kind = kind;
  connector.valueStart = valueStart;
  return true;
}

export function readConnector(view: View, nameStart: number, nameEnd: number, inProse: boolean): boolean {
  const closed = view.runEnd(nameEnd, NAME_CLOSER, 3);
  const position = view.runEnd(closed, BLANK, 24);
  const byte = view.at(position);
  if (byte === EQUALS || byte === COLON) return readOperator(view, position, position === nameEnd);
  if (view.has(position, "->") || (view.is(position, ASSIGNING) && view.at(position + 1) === EQUALS)) {
    return found("loose", view.runEnd(position + 2, BLANK, 4));
  }
  if (view.hasInAnyCase(position, "string = ")) return found("loose", position + 9);
  if (view.has(position, "!=")) return found("quoted", view.runEnd(view.runEnd(position + 1, OPERATOR, 2), BLANK, 4));
  if (byte === GREATER_THAN && (view.at(nameStart - 1) === LESS_THAN || closed > nameEnd))
    return found("tight", view.runEnd(position + 1, WHITESPACE, 24));
  if (readValueField(view, closed)) return true;
  if (closed > nameEnd && readFallback(view, position)) return true;
  if (byte === OPEN_PAREN && position === nameEnd) return found("quoted", position + 1);
  if (byte === COMMA) {
    const isConstant = closed > nameEnd || view.is(nameEnd - 1, UPPER);
    return isConstant && !opensList(view, nameStart) && found("quoted", view.runEnd(position + 1, BLANK, 4));
  }
  if (view.is(position, UNSPACED)) return readProse(view, position);
  if (position === closed) return view.is(nameEnd - 1, UNSPACED) && found("beside", position);
  if (view.at(nameStart) === HYPHEN) return view.at(position) !== HYPHEN && found("tight", position);
  return (inProse && readProse(view, position)) || found("beside", position);
}

const ASSIGNING = byteClass(/[?.+]/);
const COLONS = byteClass(/:/);
const OPERATOR = byteClass(/[=>]/);

function readOperator(view: View, start: number, touchesName: boolean): boolean {
  const colonsEnd = view.runEnd(start, COLONS, 3);
  const end = view.runEnd(Math.max(colonsEnd, start + 1), OPERATOR, 2);
  // A scope, as in Token::new.
  if (end === colonsEnd && end > start + 1) return false;
  const valueStart = view.runEnd(view.runEnd(end, EMPHASIS, view.has(end, "** ") ? 2 : 0), BLANK, 24);
  if (view.at(start) === EQUALS) {
    if (view.at(start + 1) === EQUALS) return found("quoted", valueStart);
    // `A= B=c` gives A no value.
    return found(
      valueStart === end && touchesName ? "tight" : touchesName && end === start + 1 ? "beside" : "loose",
      valueStart,
    );
  }
  if (view.is(valueStart, WHITESPACE)) return readNextLine(view, valueStart);
  // A type annotation, as in `password: str = "…"`.
  const typeEnd = valueStart > end ? view.runEnd(valueStart, TYPE, 24) : valueStart;
  const annotated = view.at(typeEnd) === EQUALS && view.is(typeEnd - 1, BLANK);
  return found("loose", annotated ? view.runEnd(typeEnd + 1, BLANK, 4) : valueStart);
}

function readNextLine(view: View, lineEnd: number): boolean {
  const start = view.runEnd(lineEnd, WHITESPACE, 24);
  return view.at(start - 1) === NEWLINE && found("beside", start);
}

/** `key="DbPassword" value="…"`, and `name: DB_PASSWORD` above `value: …`. */
function readValueField(view: View, start: number): boolean {
  let position = view.runEnd(start, BEFORE_VALUE_FIELD, 40);
  if (position === start) return false;
  if (view.is(position, QUOTE)) position++;
  if (!view.hasInAnyCase(position, "value")) return false;
  position = view.runEnd(view.runEnd(position + 5, QUOTE, 1), BLANK, 1);
  const byte = view.at(position);
  return (byte === EQUALS || byte === COLON) && found("loose", view.runEnd(position + 1, BLANK, 4));
}

/** `env("PASSWORD") or "…"`. */
function readFallback(view: View, start: number): boolean {
  const isFallback =
    view.has(start, "or ") || view.has(start, "|| ") || view.has(start, "?? ") || view.has(start, "?: ");
  return isFallback && found("quoted", start + 3);
}

/** In `["token", "password", "x509"]` the next item is no value. */
function opensList(view: View, nameStart: number): boolean {
  return view.is(nameStart - 1, QUOTE) && view.at(view.runStart(nameStart - 1, BLANK, 2) - 1) !== OPEN_PAREN;
}

const PROSE_WORD = byteClass(/[\w.@'/\xc0-\xff-]/);

/** "is", "has been set to", or "for the staging server is". */
function readProse(view: View, start: number): boolean {
  const isWord = (words: LiteralSet<boolean>, at: number) => words.longestAt(view, at, endsWord)?.length;
  const continues =
    isWord(PREPOSITIONS, start) !== undefined || view.has(start, "has been ") || view.has(start, "will be ");
  let position = start;
  for (let count = 0; count < MAX_PROSE_WORDS; count++) {
    const verb = isWord(VERBS, position) ?? (view.has(position, "to ") && count === 0 ? 2 : undefined);
    const participle = isWord(PARTICIPLES, position);
    if (participle !== undefined && view.has(position + participle, " to "))
      return found("said", position + participle + 4);
    if (verb !== undefined) {
      let next = view.runEnd(position + verb, AFTER_VERB, 3);
      if (isWord(PARTICIPLES, next) !== undefined) {
        position = next;
        continue;
      }
      const adverb = isWord(ADVERBS, next);
      if (adverb !== undefined) next = view.runEnd(next + adverb, AFTER_VERB, 3);
      if (!view.has(position, "to ") || !view.is(next, ALPHA) || !/^[a-z]+$/.test(wordAt(view, next)))
        return found("said", next);
    }
    if (!continues) return false;
    const wordEnd = view.runEnd(position, PROSE_WORD, 40);
    if (view.at(wordEnd) === COLON && view.is(wordEnd + 1, BLANK)) return found("said", wordEnd + 2);
    if (wordEnd === position || !view.is(wordEnd, BLANK) || view.at(wordEnd - 1) === 0x2e) return false;
    position = wordEnd + 1;
  }
  return false;
}

const AFTER_VERB = byteClass(/[ :]/);

function wordAt(view: View, start: number): string {
  return view.slice(start, view.runEnd(start, PROSE_WORD, 40)).replace(/\.$/, "");
}
