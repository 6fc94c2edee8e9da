import { ALNUM, BASE64, BLANK, DOT, HEX, LINE_END, NEWLINE, SLASH } from "../search/bytes.ts";
import type { View } from "../search/view.ts";
import { wordiness } from "./randomness.ts";
import { isStandInKey } from "./stand-ins.ts";
import { contextOf } from "./token-context.ts";
import { matchParts } from "./vendors/template.ts";
import { walletKeyKind } from "./wallet-key.ts";

const SHORTEST_ALONE = 32;
/** Object ids of well-known APIs, integrity values, content addresses and SSH public keys. */
const PUBLIC_PREFIX =
  /^(?:(?:call|toolu|srvtoolu|msg|msgbatch|req|resp|rs|fc|asst|thread|run|step|vs|batch|org|proj|user|sess|cus|pi|ch|sub|evt|price|prod|acct|in|txn|pm|cs|dpl|prj|team|id)_|(?:chatcmpl|cmpl|file|ftjob|org|sha\d+|md5)-|AAAA[BCEG]\w{4}|Qm\w{44}$|baf[ky]|bc1|tb1|\/nix\/|MI[IG][A-Z]|MFkw)/;
const HEX_OR_HYPHEN = HEX.map((member, byte) => member | Number(byte === 0x2d));
const KINDS = ALNUM.map((member, byte) => member * (byte <= 0x39 ? 1 : byte <= 0x5a ? 2 : 3));
const WRAP_WIDTHS = [60, 64, 70, 72, 76];

/** The type of secret that a token is, if any, judged by the words before it and by its own look. */
export function classifyToken(view: View, start: number, end: number, inPath: boolean): string | undefined {
  const hashLike = view.runEnd(view.has(start, "0x") ? start + 2 : start, HEX_OR_HYPHEN, end - start + 1) === end;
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
  // The name of a file.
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
  // Base64 of a sentence only looks random.
  return view.at(start - 1) !== SLASH && !/^[ -~\n]* [ -~\n]*$/.test(Buffer.from(token, "base64").toString("latin1"));
}

/** A line of base64 among others, as in a certificate or an attachment. */
function isWrappedData(view: View, start: number, end: number): boolean {
  const indent = view.runStart(start, BLANK, 16);
  if (view.at(indent - 1) !== NEWLINE) return false;
  const previousEnd = view.runStart(indent, LINE_END, 2);
  if (previousEnd - view.runStart(previousEnd, BASE64, 60) === 60) return true;
  const next = view.runEnd(view.runEnd(end, LINE_END, 2), BLANK, 16);
  return WRAP_WIDTHS.includes(end - start) && next > end && view.runEnd(next, BASE64, 16) === next + 16;
}
