import { ANY, complement, LOWER, UPPER } from "./bytes.ts";
import { type Detector, eitherCase, exactly, type Matches, type Shape } from "./detector.ts";
import { type Literal, LiteralSet } from "./literal-set.ts";
import { foldLiteral, type View } from "./view.ts";
import { insideWord } from "./words.ts";

export interface Keyword {
  /** Matched in any case. One of three characters or fewer is matched as spelled, to keep it rare. */
  readonly spelling: string;
  /** Also found at the end of a longer word, as in `dbpassword`. */
  readonly joinsBefore?: boolean;
}

/** Called with each keyword found. Returns the next position worth looking at. */
export type KeywordCheck<K> = (view: View, start: number, end: number, keyword: K, matches: Matches) => number;

const NOT_LOWER = complement(LOWER);

/** Detectors that find the keywords as words or as parts of identifiers. */
export function keywordDetectors<K extends Keyword>(keywords: readonly K[], check: KeywordCheck<K>): Detector[] {
  const isShort = ({ spelling }: K) => spelling.length <= 3;
  const long = keywords.filter((keyword) => !isShort(keyword));
  const short = keywords.filter(isShort);
  // Long ones are anchored on the second letter, where the filter sees most of the word.
  return [detectorFor(long, 1, check), ...(short.length > 0 ? [detectorFor(short, 0, check)] : [])];
}

function detectorFor<K extends Keyword>(keywords: readonly K[], offset: 0 | 1, check: KeywordCheck<K>): Detector {
  const set = new LiteralSet<K>();
  for (const keyword of keywords) set.add(keyword.spelling, keyword);
  const accept = (view: View, start: number, { length, value }: Literal<K>): boolean => {
    if (length <= 3 && value.spelling < "\x7f" && !view.has(start, value.spelling)) return false;
    if (length <= 4 && view.is(start + length, LOWER)) return false;
    if (!value.joinsBefore && view.is(start - 1, LOWER) && !view.is(start, UPPER)) return false;
    if (!value.joinsBefore && length > 3 && insideWord(view, start)) return false;
    return !insideWord(view, start + length);
  };
  return {
    trigger:
      offset === 1
        ? { group: "word", shapes: keywords.flatMap(longShapes) }
        : { group: "mark", shapes: keywords.map(shortShape) },
    check(view, anchor, matches) {
      const start = anchor - offset;
      const found = set.longestAt(view, start, accept);
      if (found === undefined) return anchor + 1;
      return Math.max(anchor + 1, check(view, start, start + found.length, found.value, matches));
    },
  };
}

function longShapes({ spelling, joinsBefore }: Keyword): Shape[] {
  const [first = "", ...others] = foldLiteral(spelling).bytes.slice(0, 8);
  const rest = [
    ...others.map(eitherCase),
    ...(others.length === 3 || (others.length < 7 && /[a-z]$/i.test(spelling)) ? [NOT_LOWER] : []),
  ];
  if (joinsBefore) return [[ANY, eitherCase(first), ...rest]];
  const capital = /[a-z]/i.test(first) ? [[LOWER, exactly(first.toUpperCase()), ...rest]] : [];
  return [[NOT_LOWER, eitherCase(first), ...rest], ...capital];
}

function shortShape({ spelling, joinsBefore }: Keyword): Shape {
  const bytes = [...foldLiteral(spelling).bytes].map(spelling < "\x7f" ? exactly : eitherCase);
  return [ANY, /^[a-z]/.test(spelling) && !joinsBefore ? NOT_LOWER : ANY, ...bytes, NOT_LOWER];
}
