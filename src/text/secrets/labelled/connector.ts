import {
  BLANK,
  byteClass,
  COLON,
  COMMA,
  EQUALS,
  GREATER_THAN,
  HYPHEN,
  LESS_THAN,
  LINE_END,
  NEWLINE,
  OPEN_PAREN,
  QUOTE,
  SLASH,
  UNSPACED,
  UPPER,
  WHITESPACE,
} from "../../search/bytes.ts";
import type { View } from "../../search/view.ts";
import { afterHint } from "../../search/words.ts";
import { valueAfterProse } from "./prose.ts";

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
const ASSIGNING = byteClass(/[?.+]/);
const BLOCK_SCALAR = byteClass(/[|>-]/);
const COLONS = byteClass(/:/);
const OPERATOR = byteClass(/[=>]/);
const NOT_TAG_END = byteClass(/[^>]/);
const IN_BLOCK = byteClass(/[^}]/);

function found(kind: ConnectorKind, valueStart: number): true {
  connector.kind = kind;
  connector.valueStart = valueStart;
  return true;
}

export function readConnector(view: View, nameStart: number, nameEnd: number, inProse: boolean): boolean {
  const closed = view.has(nameEnd, "[]") ? nameEnd + 2 : view.runEnd(nameEnd, NAME_CLOSER, 3);
  const position = afterHint(view, view.runEnd(closed, BLANK, 24));
  const byte = view.at(position);
  if (byte === EQUALS || byte === COLON) return readOperator(view, position, position === nameEnd);
  if (view.has(position, "->") || (view.is(position, ASSIGNING) && view.at(position + 1) === EQUALS)) {
    return found("loose", view.runEnd(position + 2, BLANK, 4));
  }
  if (view.hasInAnyCase(position, "string = ")) return found("loose", position + 9);
  if (view.has(position, "!=")) return found("quoted", view.runEnd(view.runEnd(position + 1, OPERATOR, 2), BLANK, 4));
  if (byte === GREATER_THAN && (view.at(nameStart - 1) === LESS_THAN || closed > nameEnd))
    return found("tight", afterOpeningTag(view, position + 1));
  if (byte === LESS_THAN) return readValueElement(view, position);
  if (closed > nameEnd && readBlock(view, nameStart, position)) return true;
  if (readValueField(view, closed)) return true;
  if (readFallback(view, position)) return true;
  if (byte === OPEN_PAREN && position === nameEnd) return found("quoted", position + 1);
  if (byte === COMMA) {
    const isConstant = (closed > nameEnd && view.at(nameStart - 1) !== SLASH) || view.is(nameEnd - 1, UPPER);
    return isConstant && !opensList(view, nameStart) && found("quoted", view.runEnd(position + 1, BLANK, 4));
  }
  if (view.is(position, UNSPACED)) return readProse(view, position);
  if (position === closed) return view.is(nameEnd - 1, UNSPACED) && found("beside", position);
  if (view.at(nameStart) === HYPHEN) return view.at(position) !== HYPHEN && found("tight", position);
  return (inProse && readProse(view, position)) || found("beside", position);
}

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
  if (view.is(valueStart, BLOCK_SCALAR) && view.is(view.runEnd(valueStart, BLOCK_SCALAR, 2), LINE_END)) {
    return found("loose", view.runEnd(view.runEnd(valueStart, BLOCK_SCALAR, 2), WHITESPACE, 40));
  }
  // A default in the shell, as in ${PASSWORD:-…}.
  if (valueStart === start + 1 && view.at(valueStart) === HYPHEN && touchesName) return found("tight", valueStart + 1);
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
  if (view.has(position, "Parameter")) position += 9;
  if (!view.hasInAnyCase(position, "value")) return false;
  position = view.runEnd(view.runEnd(position + 5, QUOTE, 1), BLANK, 1);
  const byte = view.at(position);
  return (byte === EQUALS || byte === COLON) && found("loose", view.runEnd(position + 1, BLANK, 4));
}

function afterOpeningTag(view: View, tagEnd: number): number {
  const start = view.runEnd(tagEnd, WHITESPACE, 24);
  return view.has(start, "<![CDATA[") ? start + 9 : start;
}

/** `<name>db.password</name><value>…`. */
function readValueElement(view: View, start: number): boolean {
  if (!view.has(start, "</name>") && !view.has(start, "</key>")) return false;
  const next = view.runEnd(view.runEnd(start, NOT_TAG_END, 8) + 1, WHITESPACE, 40);
  const tag = ["<value>", "<string>"].find((name) => view.has(next, name));
  return tag !== undefined && found("tight", afterOpeningTag(view, next + tag.length));
}

/** The default of a Terraform variable, or the body of a multipart form field. */
function readBlock(view: View, nameStart: number, start: number): boolean {
  if (view.has(nameStart - 8, '; name="'))
    return view.is(start, LINE_END) && found("tight", view.runEnd(start, LINE_END, 4));
  if (!view.has(nameStart - 10, 'variable "') || !view.has(start, "{")) return false;
  const fallback = /\n\s*default\s*=\s*/.exec(view.slice(start, view.runEnd(start, IN_BLOCK, 300)));
  return fallback !== null && found("loose", start + fallback.index + fallback[0].length);
}

/** `env("PASSWORD") or "…"`. */
function readFallback(view: View, start: number): boolean {
  const isFallback =
    (view.has(start, "or ") && view.is(start + 3, QUOTE)) ||
    view.has(start, "|| ") ||
    view.has(start, "?? ") ||
    view.has(start, "?: ");
  return isFallback && found("quoted", start + 3);
}

/** In `["token", "password", "x509"]` the next item is no value. */
function opensList(view: View, nameStart: number): boolean {
  return view.is(nameStart - 1, QUOTE) && view.at(view.runStart(nameStart - 1, BLANK, 2) - 1) !== OPEN_PAREN;
}

function readProse(view: View, start: number): boolean {
  const valueStart = valueAfterProse(view, start);
  return valueStart >= 0 && found("said", valueStart);
}
