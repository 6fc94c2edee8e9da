import { BLANK, byteClass, complement, DIGIT, HYPHEN, LOWER, QUOTE, WORD } from "../../search/bytes.ts";
import { addRun, type Matches } from "../../search/detector.ts";
import { PERCENT_ENCODED } from "../../search/escapes.ts";
import { keywordDetectors } from "../../search/keywords.ts";
import type { View } from "../../search/view.ts";
import { byteArrayEnd } from "./byte-array.ts";
import { credentialsAfterScheme } from "./http-auth.ts";
import { LABELS, type Label, type Strength } from "./labels.ts";
import { link, readLink } from "./link.ts";
import { nameEnd, nameStart, strengthOfName } from "./name.ts";
import { LONGEST_VALUE, readValue, UNQUOTED, type Value } from "./read-value.ts";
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
const QUERY_MARK = byteClass(/[?&;]/);

/** The value given to a password, token or key name in code, config, prose, a header, a URL or a command. */
export const labelledSecretDetectors = keywordDetectors(LABELS, check);

function check(view: View, start: number, end: number, label: Label, matches: Matches): number {
  const first = nameStart(view, start);
  const last = nameEnd(view, end);
  if (!view.is(end - 1, WORD) && label.strength === "pin") link.valueStart = view.runEnd(end, BLANK, 2);
  else if (label.spelling === "pin is") link.valueStart = end + 1;
  else if (!readLink(view, first, last, label.strength !== "key" || view.is(start - 1, BLANK))) return end;
  const { kind, valueStart } = link;
  if (label.strength === "token") {
    const next = credentialsAfterScheme(
      view,
      label.spelling === "bearer" && kind === "beside" ? start : valueStart,
      matches,
    );
    if (next > 0) return next;
  }
  const arrayEnd = byteArrayEnd(view, valueStart);
  if (arrayEnd < 0 && !mayBeSecret(view, valueStart, label.strength)) return end;
  const strength = strengthOfName(view, start, end, label);
  if (strength === undefined) return end;
  if (arrayEnd > 0) {
    matches.add(valueStart, arrayEnd, TYPES[strength]);
    return arrayEnd;
  }
  const value = readValue(view, valueStart, view.encodingAt(last) === PERCENT_ENCODED);
  if (value === undefined) return end;
  const setting = {
    strength,
    link: kind,
    inConfig: isConfigName(view, first, last),
    endsClause: endsClause(view, value),
  };
  if (isSecretValue(value, setting)) {
    addRun(view, value.start, value.end, { type: TYPES[strength], members: UNQUOTED, max: LONGEST_VALUE }, matches);
    return value.text.length >= LONGEST_VALUE ? value.end : value.end - TAIL;
  }
  return value.text.length > 8 * TAIL && !value.quoted ? value.end - TAIL : end;
}

/** Most names in code and prose point at nothing of the kind, and are done with before any string is made. */
function mayBeSecret(view: View, start: number, strength: Strength): boolean {
  if (view.is(start, QUOTE) || view.is(start + 1, QUOTE) || view.has(start, "&quot;")) return true;
  if (link.kind === "quoted") return false;
  const end = view.runEnd(start, UNQUOTED, 24);
  if (end - start < SHORTEST[strength]) return view.encodingAt(end) === PERCENT_ENCODED;
  const needsDigit = link.kind === "beside" || (strength === "token" && end - start < 12);
  return !needsDigit || view.runEnd(start, NOT_DIGIT, end - start) < end || end - start === 24;
}

/** `DB_PASSWORD=`, `--password`, `?password=` or `;Password=`. */
function isConfigName(view: View, start: number, end: number): boolean {
  if (link.kind !== "tight") return link.kind === "loose" && view.at(end) === 0x3a && !hasLowerCase(view, start, end);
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
  if (link.kind === "loose" && view.has(view.runStart(link.valueStart, BLANK, 24) - 1, "=")) return false;
  const next = view.runEnd(end, BLANK, 4);
  return (
    next >= view.length ||
    view.is(next, CLAUSE_END) ||
    (link.kind === "said" && (view.has(next, ",") || view.has(next, "and ")))
  );
}
