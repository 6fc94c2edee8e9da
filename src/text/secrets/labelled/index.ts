import { BLANK, byteClass, NEWLINE, SPACE } from "../../search/bytes.ts";
import { addRun, type Matches } from "../../search/detector.ts";
import { PERCENT_ENCODED } from "../../search/escapes.ts";
import { keywordDetectors } from "../../search/keywords.ts";
import type { View } from "../../search/view.ts";
import { byteArrayEnd } from "./byte-array.ts";
import { type ConnectorKind, connector, readConnector } from "./connector.ts";
import { credentialsAfterScheme } from "./http-auth.ts";
import { ACCOUNT_WORDS, LABELS, type Label, type Strength } from "./labels.ts";
import { nameEnd, nameStart, strengthOfName, wordBefore } from "./name.ts";
import { LONGEST_VALUE, readSpacedValue, readValue, UNQUOTED, type Value } from "./read-value.ts";
import { endsClause, isConfigName, isMention, mayBeSecret } from "./surroundings.ts";
import { isSecretValue } from "./value.ts";

const TYPES: Readonly<Record<Strength, string>> = {
  password: "PASSWORD",
  pin: "PASSWORD",
  secret: "API_KEY",
  key: "API_KEY",
  token: "TOKEN",
};
/** Another name can end a value, as in `token=a;password: b`, so a value's tail is searched too. */
const TAIL = 32;

const PAIR_MARK = byteClass(/[ /,]/);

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
  if (arrayEnd < 0 && !mayBePair && !mayBeSecret(view, start, label.strength)) return end;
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
