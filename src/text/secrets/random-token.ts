import { ALNUM, ALPHA, BASE64, byteClass, DIGIT, DOT, HEX, NEWLINE, QUOTE, SLASH } from "../search/bytes.ts";
import { type Check, type Detector, type Matches, REACH_BACK } from "../search/detector.ts";
import type { View } from "../search/view.ts";
import { wordiness } from "./randomness.ts";
import { isStandInKey } from "./stand-ins.ts";
import { contextOf, isInUrlPath } from "./token-context.ts";
import { matchWeaklyMarkedKey } from "./vendor-keys.ts";
import { matchParts } from "./vendors/template.ts";
import { walletKeyKind } from "./wallet-key.ts";

const TOKEN = byteClass(/[\w+/-]/);
const SEGMENT = byteClass(/[\w+-]/);
const DOTTED = byteClass(/[\w.-]/);
const PADDING = byteClass(/=/);
const LINE_END = byteClass(/[\r\n]/);
const SHORTEST_WEAKLY_MARKED = 16;
const SHORTEST_NAMED = 20;
const SHORTEST_ALONE = 32;
/** Anything longer is data, such as an image. */
const LONGEST = 256;

/** Object ids of well-known APIs, integrity values, content addresses and SSH public keys. */
const PUBLIC_PREFIX =
  /^(?:(?:call|toolu|srvtoolu|msg|msgbatch|req|resp|rs|fc|asst|thread|run|step|vs|batch|org|proj|user|sess|cus|pi|ch|sub|evt|price|prod|acct|in|txn|pm|cs|dpl|prj|team|id)_|(?:chatcmpl|cmpl|file|ftjob|org|sha\d+|md5)-|AAAA[BCEG]\w{4}|Qm\w{44}$|baf[ky]|bc1|tb1|\/nix\/|MI[IG][A-Z]|MFkw)/;

/**
 * Tokens with no marker: named by the words before them, or so long and random that they can be
 * little else. The anchor is a letter followed by a digit, away from either end.
 */
export const randomTokenDetector: Detector = {
  trigger: { group: "mixed", shapes: [[TOKEN, TOKEN, ALPHA, DIGIT, TOKEN, TOKEN, TOKEN]] },
  check(view, anchor, matches) {
    if (!view.is(anchor, ALPHA) || !view.is(anchor + 1, DIGIT)) return anchor + 1;
    let start = view.runStart(anchor, TOKEN, REACH_BACK);
    let end = view.runEnd(anchor, TOKEN, LONGEST - (anchor - start));
    if (anchor - start < 2 || end - anchor < 5) return anchor + 1;
    if (end - start < SHORTEST_WEAKLY_MARKED) return end;
    const keyEnd = matchKeyAround(view, anchor, matches);
    if (keyEnd > anchor) return keyEnd;
    if (end - start >= LONGEST) return skipData(view, end, matches);
    const inPath = view.is(start - 1, PATH_LEAD) && isInUrlPath(view, start, end);
    if (inPath) {
      start = view.runStart(anchor, SEGMENT, REACH_BACK);
      end = view.runEnd(anchor, SEGMENT, LONGEST);
    }
    const type = end - start < SHORTEST_NAMED ? undefined : classify(view, start, end, inPath);
    if (type === undefined) return end;
    end = view.runEnd(withRandomSegments(view, end), PADDING, 2);
    matches.add(withRandomSegmentsBefore(view, start, anchor - REACH_BACK), end, type);
    matches.continueWith(nextInList(end - start, type));
    return end;
  },
};

/** The marker is at the start of the anchor's word, or of one of the few parts before it. */
function matchKeyAround(view: View, anchor: number, matches: Matches): number {
  const earliest = anchor - REACH_BACK;
  for (let start = anchor + 1; start > earliest && view.is(start - 1, KEY_PART); ) {
    start = view.runStart(start - 1, ALNUM, start - 1 - earliest);
    const end = matchWeaklyMarkedKey(view, start, matches);
    if (end > 0) return end;
  }
  return -1;
}

const KEY_PART = byteClass(/[\w+/.:-]/);
const PATH_LEAD = byteClass(/[.:]/);

const BETWEEN_ITEMS = byteClass(/[\s"',]/);

/** Only the first key of a list has the label before it. The others are known by their length. */
function nextInList(length: number, type: string): Check {
  return function checkItem(view, previousEnd, matches) {
    if (!view.has(view.runEnd(previousEnd, QUOTE, 1), ",")) return previousEnd;
    const start = view.runEnd(previousEnd, BETWEEN_ITEMS, 16);
    if (view.runEnd(start, TOKEN, length + 1) !== start + length) return previousEnd;
    if (wordiness(view.slice(start, start + length)) >= 0.6) return previousEnd;
    matches.add(start, start + length, type);
    matches.continueWith(checkItem);
    return start + length;
  };
}

const skipData: Check = (view, start, matches) => {
  const end = view.runEnd(start, TOKEN, 16);
  if (end === start + 16) matches.continueWith(skipData);
  return end;
};

function classify(view: View, start: number, end: number, inPath: boolean): string | undefined {
  const hashLike = view.runEnd(view.has(start, "0x") ? start + 2 : start, HEX_OR_HYPHEN, LONGEST) === end;
  if (!hashLike && !hasDenseDigitsOrCase(view, start, end)) return undefined;
  const context = contextOf(view, start, inPath);
  if (context === "public" || (context === undefined && (hashLike || inPath || end - start < SHORTEST_ALONE)))
    return undefined;
  const token = view.slice(start, end);
  const wallet = walletKeyKind(token);
  if (wallet !== undefined) return wallet === "private" ? "WALLET_KEY" : undefined;
  if (wordiness(token) >= 0.6 || isStandInKey(token)) return undefined;
  if (context === "secret") return PUBLIC_PREFIX.test(token) ? undefined : "TOKEN";
  const vendor = context?.find(({ parts }) => matchParts(view, start, parts) >= end);
  if (vendor !== undefined) return vendor.type;
  return !hashLike && !inPath && isRandomByItself(view, start, end, token) ? "HIGH_ENTROPY" : undefined;
}

const HEX_OR_HYPHEN = HEX.map((member, byte) => member | Number(byte === 0x2d));
const KINDS = ALNUM.map((member, byte) => member * (byte <= 0x39 ? 1 : byte <= 0x5a ? 2 : 3));

/** A quick test that most paths and identifiers fail: how often digits, capitals and small letters alternate. */
function hasDenseDigitsOrCase({ bytes }: View, start: number, end: number): boolean {
  let changes = 0;
  for (let position = start + 1; position < end; position++) {
    const before = KINDS[bytes[position - 1]!]!;
    const here = KINDS[bytes[position]!]!;
    changes += Number(before !== here) & Number(before * here !== 0);
  }
  return changes * 6 >= end - start;
}

function isRandomByItself(view: View, start: number, end: number, token: string): boolean {
  if (token.length < SHORTEST_ALONE || PUBLIC_PREFIX.test(token) || isWrappedData(view, start, end)) return false;
  if (view.at(end) === DOT && /^[a-z\d]{2,5}$/.test(view.slice(end + 1, view.runEnd(end + 1, ALNUM, 6)))) return false;
  // With its hashes, numbers and words taken out, a name such as pod-7d9f8b6c5d-x2x9z has little left.
  const pieces = token
    .split(/[_/+-]/)
    .filter((piece) => !/^(?:[\da-f]{4,}|[\dA-F]{4,}|\d+|[A-Z]?[a-z]{3,}\d*|[A-Z]{3,}\d*)$/.test(piece));
  const random = pieces.join("");
  const mixedCase = /[a-z]/.test(random) && /[A-Z]/.test(random);
  const longest = Math.max(0, ...pieces.map((piece) => piece.length));
  if (random.length < 26 || longest < (mixedCase ? 12 : 30) || new Set(random).size < 14 || wordiness(random) >= 0.5)
    return false;
  return view.at(start - 1) !== SLASH && !/^[ -~\n]* [ -~\n]*$/.test(Buffer.from(token, "base64").toString("latin1"));
}

/** A line of base64 among others, as in a certificate or an attachment. */
function isWrappedData(view: View, start: number, end: number): boolean {
  const indent = view.runStart(start, INDENT, 16);
  if (view.at(indent - 1) !== NEWLINE) return false;
  const previousEnd = view.runStart(indent, LINE_END, 2);
  if (previousEnd - view.runStart(previousEnd, BASE64, 60) === 60) return true;
  const next = view.runEnd(view.runEnd(end, LINE_END, 2), INDENT, 16);
  return WRAP_WIDTHS.includes(end - start) && next > end && view.runEnd(next, BASE64, 16) === next + 16;
}

const INDENT = byteClass(/[ \t]/);
const WRAP_WIDTHS = [60, 64, 70, 72, 76];

/** Some tokens are several random parts joined by dots, and no part may be left behind. */
function withRandomSegments(view: View, end: number): number {
  if (view.at(end) !== DOT) return end;
  let last = view.runEnd(end, DOTTED, LONGEST);
  while (view.at(last - 1) === DOT) last--;
  return last - end > 6 && wordiness(view.slice(end, last)) < 0.6 ? last : end;
}

function withRandomSegmentsBefore(view: View, start: number, earliest: number): number {
  if (view.at(start - 1) !== DOT) return start;
  const first = view.runStart(start, DOTTED, start - earliest);
  return start - first > 6 && wordiness(view.slice(first, start)) < 0.6 ? first : start;
}
