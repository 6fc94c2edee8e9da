import type { SpanModel } from "../../core/plugins.ts";
import type { ScannerDirection } from "../../core/scanning.ts";
import { PII_DETECTORS } from "../pii/index.ts";
import type { PiiType } from "../pii/types.ts";
import { LETTER_OR_DIGIT } from "../search/bytes.ts";
import type { Detector } from "../search/detector.ts";
import { type Accept, LiteralSet } from "../search/literal-set.ts";
import { foldLiteral } from "../search/view.ts";
import { SECRET_DETECTORS } from "../secrets/index.ts";
import type { Pattern } from "./pattern.ts";
import type { Rule } from "./rule.ts";
import type { SpanScanner } from "./scanner.ts";

/** Where findings overlap, a user's own label says the most, and then a secret's. */
const RANKS = { regex: 0, secrets: 1000, pii: 2000, names: 2500, banned: 3000 };

function ranked(detectors: readonly Detector[], rule: Rule): SpanScanner["finders"] {
  return detectors.map((detector, index) => [detector, { ...rule, rank: rule.rank + index }]);
}

interface PiiOptions {
  readonly types: Readonly<Partial<Record<PiiType, boolean>>>;
  readonly allow: readonly string[];
  readonly allowDomains: readonly string[];
  readonly restore: boolean;
  readonly maskOutput: boolean;
}

export function piiScanner({ types, allow, allowDomains, restore, maskOutput }: PiiOptions): SpanScanner {
  // So that allowing "+1 415 555 0132" also allows "+1 (415) 555-0132".
  const comparable = (value: string): string => {
    const folded = foldLiteral(value).exact.toLowerCase();
    return /[@:]|^\d+\.\d+\.\d+\.\d+$/.test(folded) ? folded : folded.replace(/[\s().-]/g, "");
  };
  const values = new Set(allow.map(comparable));
  const domains = allowDomains.map((domain) => domain.toLowerCase());
  const ignores = (type: string, value: string): boolean => {
    if (types[type as PiiType] === false) return true;
    const text = comparable(value);
    return (
      values.has(text) ||
      (type === "EMAIL" && domains.some((domain) => text.endsWith(`@${domain}`) || text.endsWith(`.${domain}`)))
    );
  };
  const hasExceptions = values.size + domains.length > 0 || Object.values(types).includes(false);
  const action = restore ? "round-trip" : "one-way";
  const rule: Rule = { scanner: "pii", kind: "pii", action, risk: 0.4, rank: RANKS.pii, remembers: true };
  const applied = hasExceptions ? { ...rule, ignores } : rule;
  return {
    id: "pii",
    direction: maskOutput ? "both" : "input",
    restores: restore,
    get finders() {
      return ranked(PII_DETECTORS, applied);
    },
  };
}

interface NameOptions {
  readonly types: Readonly<Record<string, boolean | undefined>>;
  readonly allow: readonly string[];
  readonly restore: boolean;
}

export function nameScanner({ types, allow, restore }: NameOptions, model: SpanModel): SpanScanner {
  const values = new Set(allow.map((value) => value.toLowerCase()));
  const rule: Rule = {
    scanner: "names",
    kind: "pii",
    action: restore ? "round-trip" : "one-way",
    risk: 0.4,
    rank: RANKS.names,
    remembers: true,
    ignores: (type, value) => types[type] === false || values.has(value.toLowerCase()),
  };
  return { id: "names", direction: "input", restores: restore, finders: [], model: [model, rule] };
}

interface SecretOptions {
  readonly allow: readonly string[];
  readonly entropy: boolean;
  readonly maskOutput: boolean;
}

export function secretScanner({ allow, entropy, maskOutput }: SecretOptions): SpanScanner {
  const values = new Set(allow);
  const ignores = (type: string, value: string): boolean => (!entropy && type === "HIGH_ENTROPY") || values.has(value);
  const rule: Rule = {
    scanner: "secrets",
    kind: "secret",
    action: "one-way",
    risk: 0.8,
    rank: RANKS.secrets,
    label: "SECRET",
    remembers: true,
  };
  const applied = values.size > 0 || !entropy ? { ...rule, ignores } : rule;
  return {
    id: "secrets",
    direction: maskOutput ? "both" : "input",
    // Links whose token was masked come back.
    restores: true,
    get finders() {
      return ranked(SECRET_DETECTORS, applied);
    },
  };
}

export function regexScanner(
  patterns: readonly { pattern: Pattern; restore: boolean }[],
  direction: ScannerDirection,
): SpanScanner {
  return {
    id: "regex",
    direction,
    restores: patterns.some(({ restore }) => restore),
    finders: patterns.map(({ pattern, restore }, index) => [
      pattern,
      {
        scanner: "regex",
        kind: "custom",
        action: restore ? "round-trip" : "one-way",
        risk: 0.5,
        rank: RANKS.regex + index,
        remembers: true,
      },
    ]),
  };
}

interface BanOptions {
  readonly id: string;
  /** Each phrase with the type of its finding. */
  readonly phrases: readonly (readonly [phrase: string, type: string])[];
  readonly action: "block" | "redact";
  readonly ignoreCase: boolean;
  readonly wholeWords: boolean;
  readonly direction: ScannerDirection;
}

const isWholeWord: Accept<string> = (view, start, { length }) =>
  !(view.is(start - 1, LETTER_OR_DIGIT) && view.is(start, LETTER_OR_DIGIT)) &&
  !(view.is(start + length - 1, LETTER_OR_DIGIT) && view.is(start + length, LETTER_OR_DIGIT));

/** The phrase, and the phrase with one of its spaces doubled or broken across lines. */
function* withOtherGaps(phrase: string): Generator<string> {
  yield phrase;
  for (const { index } of phrase.matchAll(/ /g)) {
    for (const gap of ["  ", "\t", "\n", " \n", "\r\n"]) yield phrase.slice(0, index) + gap + phrase.slice(index + 1);
  }
}

/** Serves both banned substrings and banned topics. */
export function banScanner({ id, phrases, action, ignoreCase, wholeWords, direction }: BanOptions): SpanScanner {
  const set = new LiteralSet<string>({ caseSensitive: !ignoreCase });
  for (const [phrase, type] of phrases) for (const spelling of withOtherGaps(phrase)) set.add(spelling, type);
  const detector: Detector = {
    trigger: { seek: (view, from, limit) => set.seek(view, from, limit) },
    check(view, anchor, matches) {
      const found = set.longestAt(view, anchor, wholeWords ? isWholeWord : undefined);
      if (found !== undefined) matches.add(anchor, anchor + found.length, found.value);
      return anchor + 1;
    },
  };
  const blocks = action === "block";
  const rule: Rule = {
    scanner: id,
    kind: "banned",
    action: blocks ? "block" : "one-way",
    risk: blocks ? 1 : 0.6,
    rank: RANKS.banned,
    label: "BANNED",
    remembers: false,
  };
  return { id, direction, restores: false, finders: [[detector, rule]] };
}
