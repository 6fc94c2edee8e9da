import {
  ALPHA,
  BACKTICK,
  BLANK,
  byteClass,
  complement,
  DIGIT,
  HYPHEN,
  LOWER,
  NEWLINE,
  QUOTE,
  SLASH,
  SPACE,
} from "../../search/bytes.ts";
import { addRun, type Matches } from "../../search/detector.ts";
import { PERCENT_ENCODED } from "../../search/escapes.ts";
import { keywordDetectors } from "../../search/keywords.ts";
import type { View } from "../../search/view.ts";
import { byteArrayEnd } from "./byte-array.ts";
import { type ConnectorKind, connector, readConnector } from "./connector.ts";
import { credentialsAfterScheme } from "./http-auth.ts";
import { ACCOUNT_WORDS, LABELS, type Label, type Strength } from "./labels.ts";
import { nameEnd, nameStart, strengthOfName, wordBefore } from "./name.ts";
import { LONGEST_VALUE, openingQuote, readSpacedValue, readValue, UNQUOTED, type Value } from "./read-value.ts";
import { isSecretValue } from "./value.ts";

const TYPES: Readonly<Record<Strength, string>> = {
  password: "PASSWORD",
  pin: "PASSWORD",
  secret: "API_KEY",
  key: "API_KEY",
  token: "TOKEN",
};
const SHORTEST: Readonly<Record<Strength, number>> = { password: 4, pin: 3, secret: 4, key: 8, token: 8 };
/** Another name can end a value, as in `token=a;password: b`, so a value's tail is searched too. */
const TAIL = 32;

const NOT_DIGIT = complement(DIGIT);
const CLAUSE_END = byteClass(/[\r\n.;#]/);
const PAIR_MARK = byteClass(/[ /,]/);
const QUERY_MARK = byteClass(/[?&;]/);

/** The value given to a password, token or key name in code, config, prose, a header, a URL or a command. */
export const labelledSecretDetectors = keywordDetectors(LABELS, check);

function check(view: View, start: number, end: number, label: Label, matches: Matches): number {
  const first = nameStart(view, start);
  const last = nameEnd(view, end);
  if (!findValue(view, start, first, last, label)) return end;
  const { kind, valueStart } = connector;
  if (label.strength === "token") {
    const scheme = label.spelling === "bearer" && kind === "beside" ? start : valueStart;
    const next = credentialsAfterScheme(view, scheme, matches);
    if (next > 0) return next;
  }
  const arrayEnd = byteArrayEnd(view, valueStart);
  const mayBePair =
    label.strength === "password" && view.is(start - 1, PAIR_MARK) && ACCOUNT_WORDS.has(wordBefore(view, start));
  if (
    arrayEnd < 0 &&
    !mayBePair &&
    !mayBeSecret(
      view,
      valueStart,
      label.strength,
      first < start || (view.is(start - 1, BLANK) && view.is(start - 2, ALPHA)),
    )
  )
    return end;
  const strength = strengthOfName(view, start, end, label);
  if (strength === undefined) return end;
  const type = TYPES[strength];
  if (arrayEnd > 0) {
    matches.add(valueStart, arrayEnd, type);
    return arrayEnd;
  }
  const inConfig = isConfigName(view, first, last);
  const judge = (value: Value, connector: ConnectorKind): boolean =>
    isSecretValue(value, { strength, connector, inConfig, endsClause: endsClause(view, value) });

  const value = chooseValue(view, label, first, last, (candidate) => judge(candidate, kind));
  if (value === undefined || isMention(view, label, first, value)) return end;
  if (judge(value, kind)) {
    addRun(view, value.start, value.end, { type, members: UNQUOTED, max: LONGEST_VALUE }, matches);
    return value.text.length >= LONGEST_VALUE ? value.end : value.end - TAIL;
  }
  const second = mayBePair ? readValue(view, view.runEnd(value.end, PAIR_MARK, 5), false) : undefined;
  if (second !== undefined && judge(second, "beside")) matches.add(second.start, second.end, type);
  return value.text.length > 8 * TAIL && !value.quoted ? value.end - TAIL : end;
}

/** Sets `connector`, if anything ties the name to a value. */
function findValue(view: View, keywordStart: number, first: number, last: number, label: Label): boolean {
  if (label.endsInConnector) {
    connector.kind = "tight";
    connector.valueStart = view.runEnd(last, BLANK, 2);
    return true;
  }
  // "The key is" can be a credential's only after a word such as "API".
  const inProse = !label.everyday && (label.strength !== "key" || view.is(keywordStart - 1, BLANK));
  return readConnector(view, first, last, inProse);
}

/** Reads the value in the widest way that fits, and leaves out what is only syntax. */
function chooseValue(
  view: View,
  label: Label,
  first: number,
  last: number,
  fits: (value: Value) => boolean,
): Value | undefined {
  const { kind, valueStart } = connector;
  const value = readValue(view, valueStart, view.encodingAt(last) === PERCENT_ENCODED);
  if (value === undefined) return undefined;
  if (label.strength === "password" && !value.quoted && view.at(value.end) === SPACE && kind !== "beside") {
    const opensLine = view.at(view.runStart(first, BLANK, 24) - 1) === NEWLINE;
    const spaced = /^[a-z]+$/i.test(value.text)
      ? readSpacedValue(view, valueStart, opensLine && kind === "loose")
      : undefined;
    if (spaced !== undefined && fits(spaced)) return spaced;
  }
  const prefix = (label.spelling === "cookie" ? /^[\w.-]+=(?=[^=])/ : /^pass:/).exec(value.text)?.[0].length ?? 0;
  return prefix === 0 ? value : { ...value, start: value.start + prefix, text: value.text.slice(prefix) };
}

/** Text about passwords, which has the form of an assignment without being one. */
function isMention(view: View, { everyday, foreign }: Label, nameStart: number, value: Value): boolean {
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
function mayBeSecret(view: View, start: number, strength: Strength, hasQualifier: boolean): boolean {
  if (openingQuote(view, start) >= 0 || view.has(start, "&quot;")) return true;
  if (connector.kind === "quoted") return false;
  const end = view.runEnd(start, UNQUOTED, 24);
  if (end - start < SHORTEST[strength]) return view.encodingAt(end) === PERCENT_ENCODED;
  const needsDigit =
    connector.kind === "beside" || (strength === "key" && !hasQualifier) || (strength === "token" && end - start < 12);
  return !needsDigit || view.runEnd(start, NOT_DIGIT, end - start) < end || end - start === 24;
}

/** `DB_PASSWORD=`, `--password`, `?password=` or `;Password=`. */
function isConfigName(view: View, start: number, end: number): boolean {
  if (connector.kind !== "tight")
    return connector.kind === "loose" && view.at(end) === 0x3a && !hasLowerCase(view, start, end);
  return (
    view.at(start) === HYPHEN ||
    view.is(start - 1, QUERY_MARK) ||
    view.at(start - 1) === 0x3c ||
    !hasLowerCase(view, start, end)
  );
}

function hasLowerCase(view: View, start: number, end: number): boolean {
  for (let position = start; position < end; position++) if (view.is(position, LOWER)) return true;
  return false;
}

function endsClause(view: View, { end }: Value): boolean {
  if (connector.kind === "loose" && view.has(view.runStart(connector.valueStart, BLANK, 24) - 1, "=")) return false;
  const next = view.runEnd(end, BLANK, 4);
  return (
    next >= view.length ||
    view.is(next, CLAUSE_END) ||
    (connector.kind === "said" && (view.has(next, ",") || view.has(next, "and ")))
  );
}
