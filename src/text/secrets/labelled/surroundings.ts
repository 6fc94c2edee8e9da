import {
  ALPHA,
  BACKTICK,
  BLANK,
  byteClass,
  COLON,
  complement,
  DIGIT,
  HYPHEN,
  LESS_THAN,
  LOWER,
  QUOTE,
  SLASH,
  SPACE,
} from "../../search/bytes.ts";
import { PERCENT_ENCODED } from "../../search/escapes.ts";
import type { View } from "../../search/view.ts";
import { connector } from "./connector.ts";
import type { Label, Strength } from "./labels.ts";
import { openingQuote, UNQUOTED, type Value } from "./read-value.ts";

// What the text around a name and its value says about them. Each is for the latest `connector`.

const SHORTEST: Readonly<Record<Strength, number>> = { password: 4, pin: 3, secret: 4, key: 8, token: 8 };
const NOT_DIGIT = complement(DIGIT);
const CLAUSE_END = byteClass(/[\r\n.;#]/);
const QUERY_MARK = byteClass(/[?&;]/);
const NAME_JOINER = byteClass(/[_ .-]/);

/** Text about passwords, which has the form of an assignment without being one. */
export function isMention(view: View, { everyday, foreign }: Label, nameStart: number, value: Value): boolean {
  const { kind, valueStart } = connector;
  const quote = view.at(valueStart);
  // In `"PWD=" + dir` the quote closes the name's string.
  if (kind === "tight" && QUOTE[quote] === 1 && view.at(nameStart - 1) === quote && !view.is(valueStart - 2, QUOTE))
    return true;
  const isCodeSpan = quote === BACKTICK && (kind === "beside" || kind === "said");
  if (isCodeSpan && !/\d/.test(value.text)) return true;
  if (foreign && !value.quoted && kind !== "tight" && /^[a-z\xc0-\xff]+$/i.test(value.text)) return true;
  if (!everyday) return false;
  // Test runners print "PASS: name" and "pass: 12".
  if (view.has(nameStart, "PASS: ") || (view.has(nameStart, "pass: ") && /^\d+$/.test(value.text))) return true;
  // As in "pass `x` to it", or "PASS: 3rd case works".
  if (kind === "beside") return view.at(nameStart - 1) !== SLASH;
  return (
    kind === "loose" &&
    !value.quoted &&
    view.is(valueStart - 1, BLANK) &&
    view.at(value.end) === SPACE &&
    view.is(value.end + 1, LOWER)
  );
}

/** Most names in code and prose point at nothing of the kind, and are done with before any string is made. */
export function mayBeSecret(view: View, keywordStart: number, strength: Strength): boolean {
  const start = connector.valueStart;
  if (openingQuote(view, start) >= 0 || view.has(start, "&quot;")) return true;
  if (connector.kind === "quoted") return false;
  const end = view.runEnd(start, UNQUOTED, 24);
  if (end - start < SHORTEST[strength]) return view.encodingAt(end) === PERCENT_ENCODED;
  // "API key" and "secret_key" can be plain words, and "key" alone cannot.
  const hasQualifier = view.is(view.runStart(keywordStart, NAME_JOINER, 1) - 1, ALPHA);
  const needsDigit =
    connector.kind === "beside" || (strength === "key" && !hasQualifier) || (strength === "token" && end - start < 12);
  return !needsDigit || view.runEnd(start, NOT_DIGIT, end - start) < end || end - start === 24;
}

/** `DB_PASSWORD=`, `--password`, `?password=` or `;Password=`. */
export function isConfigName(view: View, start: number, end: number): boolean {
  if (connector.kind !== "tight")
    return connector.kind === "loose" && view.at(end) === COLON && !hasLowerCase(view, start, end);
  return (
    view.at(start) === HYPHEN ||
    view.is(start - 1, QUERY_MARK) ||
    view.at(start - 1) === LESS_THAN ||
    !hasLowerCase(view, start, end)
  );
}

function hasLowerCase(view: View, start: number, end: number): boolean {
  for (let position = start; position < end; position++) if (view.is(position, LOWER)) return true;
  return false;
}

export function endsClause(view: View, { end }: Value): boolean {
  if (connector.kind === "loose" && view.has(view.runStart(connector.valueStart, BLANK, 24) - 1, "=")) return false;
  const next = view.runEnd(end, BLANK, 4);
  return (
    next >= view.length ||
    view.is(next, CLAUSE_END) ||
    (connector.kind === "said" && (view.has(next, ",") || view.has(next, "and ")))
  );
}
