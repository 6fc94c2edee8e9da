import { ALNUM, ALPHA, BASE64_PADDING, byteClass, DIGIT, DOT, QUOTE } from "../search/bytes.ts";
import { type Check, type Detector, type Matches, REACH_BACK } from "../search/detector.ts";
import type { View } from "../search/view.ts";
import { wordiness } from "./randomness.ts";
import { isInUrlPath } from "./token-context.ts";
import { classifyToken } from "./token-kind.ts";
import { matchWeaklyMarkedKey } from "./vendor-keys.ts";

const TOKEN = byteClass(/[\w+/-]/);
const SEGMENT = byteClass(/[\w+-]/);
const DOTTED = byteClass(/[\w.-]/);
const SHORTEST_WEAKLY_MARKED = 16;
const SHORTEST_NAMED = 20;
/** Anything longer is data, such as an image. */
const LONGEST = 256;
const KEY_PART = byteClass(/[\w+/.:-]/);
const PATH_LEAD = byteClass(/[.:]/);
const BETWEEN_ITEMS = byteClass(/[\s"',]/);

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
    const type = end - start < SHORTEST_NAMED ? undefined : classifyToken(view, start, end, inPath);
    if (type === undefined) return end;
    end = view.runEnd(withRandomSegments(view, end), BASE64_PADDING, 2);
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
