import { ALNUM, ALPHA, BASE64, BASE64URL, type ByteClass, byteClass, DIGIT, HEX, WORD } from "../../search/bytes.ts";
import type { View } from "../../search/view.ts";

export const ALPHABETS: Readonly<Record<string, ByteClass>> = {
  digit: DIGIT,
  hex: HEX,
  letters: ALPHA,
  lower: byteClass(/[a-z\d]/),
  upper: byteClass(/[A-Z\d]/),
  alnum: ALNUM,
  word: WORD,
  base32: byteClass(/[A-Z2-7]/),
  base58: byteClass(/[1-9A-HJ-NP-Za-km-z]/),
  base64: BASE64,
  base64url: BASE64URL,
  dotted: byteClass(/[\w.-]/),
  token: byteClass(/[\w+/=.~%-]/),
};

const UUID_TEMPLATE = "{hex:8}-{hex:4}-{hex:4}-{hex:4}-{hex:12}";
/** Where an open length such as `36+` stops. What goes on past it is masked piece by piece. */
export const LONGEST_PART = 1024;

export interface Variable {
  readonly members: ByteClass;
  readonly min: number;
  readonly max: number;
}

export type Part = string | Variable;

export function parseTemplate(template: string): Part[] {
  const parts: Part[] = [];
  const pieces = template.replaceAll("{uuid}", UUID_TEMPLATE).split(/[{}]/);
  for (const [index, piece] of pieces.entries()) {
    if (index % 2 === 1) parts.push(parseVariable(piece));
    else if (piece !== "") parts.push(piece);
  }
  return parts;
}

function parseVariable(text: string): Variable {
  const [name = "", min, max] = text.split(/[:-]/);
  const members = ALPHABETS[name];
  if (members === undefined || min === undefined) throw new Error(`Bad part {${text}} in a key format`);
  return { members, min: Number.parseInt(min, 10), max: min.endsWith("+") ? LONGEST_PART : Number(max ?? min) };
}

/** The end of the parts from `index` on, when they are at `start` and end a word; else -1. */
export function matchParts(view: View, start: number, parts: readonly Part[], index = 0): number {
  const part = parts[index];
  if (part === undefined) return view.is(start, ALNUM) && view.is(start - 1, ALNUM) ? -1 : start;
  if (typeof part === "string")
    return view.has(start, part) ? matchParts(view, start + part.length, parts, index + 1) : -1;
  const longest = view.runEnd(start, part.members, part.max);
  if (index === parts.length - 1 && longest - start === LONGEST_PART) return longest;
  const next = parts[index + 1];
  // Giving characters back helps only if the literal that follows could have been among them.
  const givesBack = typeof next === "string" && part.members[next.charCodeAt(0)] === 1;
  const shortest = givesBack ? start + part.min : Math.max(longest, start + part.min);
  for (let end = longest; end >= shortest; end--) {
    const matched = matchParts(view, end, parts, index + 1);
    if (matched >= 0) return matched;
  }
  return -1;
}
