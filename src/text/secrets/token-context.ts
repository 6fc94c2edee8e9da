import { AT_SIGN, byteClass } from "../search/bytes.ts";
import { LiteralSet } from "../search/literal-set.ts";
import type { View } from "../search/view.ts";
import { nearestWord } from "../search/words.ts";
import { VENDOR_FORMATS } from "./vendors/index.ts";
import { type Part, parseTemplate } from "./vendors/template.ts";

interface KeywordForm {
  readonly type: string;
  readonly parts: readonly Part[];
}

/** What the words before a random token say that it is. A vendor's name gives that vendor's forms. */
export type TokenContext = "secret" | "public" | readonly KeywordForm[];

/** Words that make a random value something other than a secret. */
const PUBLIC_WORDS = `id ids uuid guid uid oid hash hashes sha md digest checksum integrity etag fingerprint thumbprint
  commit revision rev ref parent tree blob object cursor page next prev previous continuation pagination sync marker
  offset after before nonce trace span request correlation idempotency cache partition public pub address addr txid tx
  transaction contract mint image container volume version build file filename ssh-rsa ed base data h`;

const NEAR = LiteralSet.ofWords<TokenContext>([
  [PUBLIC_WORDS, "public"],
  ["key keys apikey secret secrets token tokens credential credentials password bearer 密钥 토큰 токен ключ", "secret"],
]);
const formsByKeyword = new Map<string, KeywordForm[]>();
for (const { type, forms, keywords = [] } of VENDOR_FORMATS) {
  for (const keyword of keywords) {
    const known = formsByKeyword.get(keyword) ?? [];
    formsByKeyword.set(keyword, [...known, ...forms.map((form) => ({ type, parts: parseTemplate(form) }))]);
  }
}
const VENDORS = new LiteralSet<readonly KeywordForm[]>();
for (const [keyword, forms] of formsByKeyword) {
  NEAR.add(keyword, forms);
  VENDORS.add(keyword, forms);
}

const PUBLIC_QUALIFIERS = LiteralSet.ofWords([[`${PUBLIC_WORDS} primary foreign sort row object lookup recv`, true]]);
const SECRET_PATHS = LiteralSet.ofWords<TokenContext>([
  ["reset recover invite invitation verify confirm activate magic token webhook webhooks hook hooks secret", "secret"],
]);
const ASSIGNMENT = byteClass(/[\s"'`:=>]/);
const HOST = byteClass(/[\w.:@-]/);

export function contextOf(view: View, start: number, inPath: boolean): TokenContext | undefined {
  if (inPath)
    return (
      nearestWord(view, start, SECRET_PATHS, 2) ??
      (view.has(start - 4, "/v") ? nearestWord(view, start, VENDORS, 4) : undefined)
    );
  // A pinned version, as in vendor/action@3f2a….
  if (view.at(start - 1) === AT_SIGN) return "public";
  const labelEnd = view.runStart(start, ASSIGNMENT, 6);
  const label = nearestWord(view, start, NEAR, 1);
  if (label === "public") return label;
  const context = label ?? nearestWord(view, start, NEAR, 4);
  // From further off, "id" or "file" says too little to clear a token that is random by itself.
  if (context !== "secret") return context === "public" ? undefined : context;
  if (label === "secret" && nearestWord(view, labelEnd, PUBLIC_QUALIFIERS, 2) === true) return "public";
  const vendor = nearestWord(view, start, VENDORS, 6);
  // `key: <uuid>` is how every map and list names its entries.
  return vendor ?? (label === "secret" && isBareKey(view, labelEnd) ? undefined : context);
}

function isBareKey(view: View, labelEnd: number): boolean {
  return /(?:^|[^\w -]|\s\s|\n)\s?keys?$/i.test(view.slice(labelEnd - 7, labelEnd));
}

/** Whether the token, which may hold slashes, runs from the end of a host name into a path. */
export function isInUrlPath(view: View, start: number, end: number): boolean {
  if (view.has(start, "//")) return true;
  const hostStart = view.runStart(start, HOST, 100);
  return start - hostStart > 2 && /^(?:[a-z]{2,12}|\d{1,5})\//.test(view.slice(start, Math.min(end, start + 14)));
}
