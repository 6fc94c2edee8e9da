import {
  ALPHA,
  byteClass,
  COLON,
  DIGIT,
  DOT,
  EQUALS,
  HEX,
  HYPHEN,
  NOT_ALNUM,
  SLASH,
  UPPER,
  WORD,
  ZERO,
} from "../search/bytes.ts";
import { type Detector, shape } from "../search/detector.ts";
import type { View } from "../search/view.ts";
import type { NumberContext } from "./number-context.ts";

const PACKAGE_NAME = byteClass(/[\w-]/);
const COMPARISON = byteClass(/[=<>~!]/);
/** Few products count their releases past this. */
const HIGHEST_MAJOR_VERSION = 30;
const HEX_OR_COLON = byteClass(/[\da-f:]/i);
const DOTTED = byteClass(/[\d.]/);
const MAX_IPV6 = 45;
const SHORTEST_FULL_IPV6 = 18;

/** The end of four numbers up to 255 joined by dots, or -1. They may still be a version or a constant. */
export function dottedQuadEnd(view: View, start: number): number {
  if (view.at(start) === ZERO && view.at(start + 1) !== DOT) return -1;
  let position = start;
  for (let octet = 0; octet < 4; octet++) {
    if (octet > 0 && view.at(position++) !== DOT) return -1;
    const end = view.runEnd(position, DIGIT, 4);
    if (end === position || end - position > 3 || octetAt(view, position) > 255) return -1;
    position = end;
  }
  return view.is(position, WORD) || (view.at(position) === DOT && view.is(position + 1, DIGIT)) ? -1 : position;
}

function octetAt(view: View, start: number): number {
  let value = 0;
  for (let position = start; view.is(position, DIGIT); position++) value = 10 * value + view.at(position) - ZERO;
  return value;
}

export function identifiesHost(view: View, start: number, end: number, context: NumberContext): boolean {
  const first = octetAt(view, start);
  if (first === 0 || first === 127 || first === 255) return false;
  const before = view.at(start - 1);
  // A product and its version, as in Chrome/120.0.0.0.
  if (before === SLASH && view.is(view.runStart(start - 1, ALPHA, 24), UPPER)) return false;
  if (first > HIGHEST_MAJOR_VERSION) return true;
  if (before === EQUALS && view.is(start - 2, COMPARISON)) return false;
  // A file name, as in tool-1.2.3.4.tar.gz.
  const inName = before === HYPHEN && view.is(start - 2, ALPHA);
  if (inName && (first !== 10 || (view.at(end) === DOT && view.is(end + 1, ALPHA)))) return false;
  // A line of a lock file, as in "  rails (7.0.4.3)".
  if (first < 10 && view.has(start - 2, " (") && view.has(view.runStart(start - 2, PACKAGE_NAME, 40) - 2, "  "))
    return false;
  // The private range fills logs, and is taken for a version only right after the word.
  return !context.isVersion(first === 10 ? 1 : 3);
}

/**
 * Anchored on a group of four digits and its colon, which every routable address has and times,
 * MAC addresses and most scoped names lack.
 */
export const ipv6Detector: Detector = {
  trigger: { group: "number", shapes: [shape(NOT_ALNUM, HEX, HEX, HEX, HEX, ":", HEX_OR_COLON)] },
  check(view, anchor, matches) {
    const colon = anchor + 4;
    if (view.runEnd(anchor, HEX, 5) !== colon || view.at(colon) !== COLON) return anchor + 1;
    if (!view.is(anchor - 1, NOT_ALNUM) || !view.is(colon + 1, HEX_OR_COLON)) return anchor + 1;
    let start = view.runStart(colon, HEX_OR_COLON, MAX_IPV6);
    let end = view.runEnd(colon, HEX_OR_COLON, MAX_IPV6);
    if (end - start < SHORTEST_FULL_IPV6 && !hasDoubleColon(view, start, end)) return colon;
    // What is left of a label such as "addr:" or "node:".
    if (view.is(start - 1, WORD)) start = view.runEnd(start, HEX, 8);
    if (view.at(start) === COLON && view.at(start + 1) !== COLON) start++;
    if (view.at(end - 1) === COLON && view.at(end - 2) !== COLON) end--;
    if (view.at(end) === DOT && view.is(end + 1, DIGIT)) end = view.runEnd(end, DOTTED, 12);
    if (view.at(end - 1) === DOT) end--;
    if (view.is(end, WORD) || !isHostAddress(view.slice(start, end))) return Math.max(colon, end - 8);
    matches.add(start, end, "IP_ADDRESS");
    return end;
  },
};

function hasDoubleColon({ bytes }: View, start: number, end: number): boolean {
  for (let position = start + 1; position < end; position++) {
    if (bytes[position] === COLON && bytes[position - 1] === COLON) return true;
  }
  return false;
}

function isHostAddress(text: string): boolean {
  const halves = text.replace(/\d+\.\d+\.\d+\.\d+$/, "0:0").split("::");
  const groups = halves.flatMap((half) => (half === "" ? [] : half.split(":")));
  if (halves.length > 2 || groups.some((group) => !/^[\da-f]{1,4}$/i.test(group))) return false;
  if (/^[0:]*(?:1|ffff:127\..*)?$|^ffff:/i.test(text)) return false;
  if (halves.length === 1) return groups.length === 8;
  // Slices such as [100::2] and names such as Face::add have the same form.
  return groups.length < 8 && /\d/.test(text) && (groups.length > 2 || /^(?:fe80|f[cd]..|2...:\w+)::?\w/i.test(text));
}
