import { ALPHA, byteClass, HYPHEN, LOWER, UPPER, WORD } from "../../search/bytes.ts";
import type { View } from "../../search/view.ts";
import {
  DESCRIBING_WORDS,
  type Label,
  NOT_BEFORE_PASS,
  NOT_BEFORE_SECRET,
  PUBLIC_QUALIFIERS,
  SECRET_QUALIFIERS,
  type Strength,
} from "./labels.ts";

const NAME = byteClass(/[\w-]/);
const JOINER = byteClass(/[_./ -]/);

export function nameEnd(view: View, keywordEnd: number): number {
  if (!view.is(keywordEnd - 1, WORD)) return keywordEnd;
  const end = view.runEnd(keywordEnd, NAME, 32);
  // Not the start of an arrow.
  return end > keywordEnd && view.at(end - 1) === HYPHEN ? end - 1 : end;
}

export function nameStart(view: View, keywordStart: number): number {
  return view.runStart(keywordStart, NAME, 48);
}

/** How much the whole name says, given the words around its keyword. Undefined if it names no secret. */
export function strengthOfName(
  view: View,
  start: number,
  end: number,
  { strength, everyday }: Label,
): Strength | undefined {
  const restEnd = nameEnd(view, end);
  const rest = restEnd === end ? "" : view.slice(end, restEnd);
  const last = rest === "" ? undefined : /(?:[A-Z]?[a-z]+|[A-Z]+)(?=[\d_]*$)/.exec(rest)?.[0].toLowerCase();
  if (last !== undefined && DESCRIBING_WORDS.has(last)) return undefined;
  const qualifier = wordBefore(view, start);
  if (everyday && (last !== undefined || NOT_BEFORE_PASS.has(qualifier))) return undefined;
  if (strength === "password")
    return last === undefined || last === "value" || !/[a-z]/.test(rest) ? strength : "secret";
  if ((strength === "secret" ? NOT_BEFORE_SECRET : PUBLIC_QUALIFIERS).has(qualifier)) return undefined;
  return strength === "key" && SECRET_QUALIFIERS.has(qualifier) ? "secret" : strength;
}

export function wordBefore(view: View, start: number): string {
  const end = view.runStart(start, JOINER, 1);
  let first = view.runStart(end, LOWER, 16);
  if (first === end) first = view.runStart(end, ALPHA, 16);
  else if (view.is(first - 1, UPPER)) first--;
  return view.slice(first, end).toLowerCase();
}
