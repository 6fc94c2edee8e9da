import {
  ALPHA,
  ANY,
  BACKSLASH,
  BLANK,
  byteClass,
  CLOSE_BRACKET,
  CLOSE_PAREN,
  COLON,
  COMMA,
  DOT,
  DOUBLE_QUOTE,
  EQUALS,
  GREATER_THAN,
  LESS_THAN,
  OPEN_BRACKET,
  OPEN_PAREN,
  QUOTE,
  SLASH,
  SYMBOL,
  WHITESPACE,
} from "../search/bytes.ts";
import { type Check, type Detector, exactly, type Matches, REACH_BACK, shape } from "../search/detector.ts";
import { PERCENT_ENCODED } from "../search/escapes.ts";
import type { View } from "../search/view.ts";

export const LINK = "LINK";
/** A piece of a link that is too long to hold. Nothing in it is restored. */
export const LINK_REST = "LINK_REST";
const LONGEST_LINK = 2048;

const PATH_START = byteClass(/[/?]/);
const ABSOLUTE = /^(?:https?\\?:|[htps/\\]{0,5}&(?:#|colon|sol|bsol|tab|newline)|[/\\]{2})/i;
const SCHEME = byteClass(/[a-z\d+]/i);
const HOST_LABEL = byteClass(/[\w[\]\xc0-\xff-]/);
const JSON_PUNCTUATION = byteClass(/[,:}\]]/);
const HOST = byteClass(/[\w.[\]\xc0-\xff-]/);
const ORDINARY = byteClass(/[^\s"'`<>()\]|,\x9f]/);
const ATTRIBUTES = ["src", "href", "srcset", "action", "poster", "data", "background", "style"];
const attributeLetter = (index: number) =>
  byteClass(new RegExp(`[${ATTRIBUTES.map((name) => name.at(index)).join("")}]`, "i"));
const ATTRIBUTE_END = [attributeLetter(-2), attributeLetter(-1)] as const;

/** Where a renderer would take a link to end. */
interface Syntax {
  /** The quote or bracket that closes it, if any. */
  readonly closer: number;
  /** Inside an HTML attribute or angle brackets, a link goes on across spaces. */
  readonly spansSpaces: boolean;
  /** It is the destination of a link or image, which can load with no click. Only its own syntax ends it. */
  readonly isDestination: boolean;
}
const ENCLOSING = byteClass(/["'`|]/);

/**
 * Web links in Markdown, HTML or plain text. It errs toward links that are too long, since a value
 * restored inside one is sent to its host as soon as an image loads or a reader clicks.
 */
export const linkDetector: Detector = {
  trigger: {
    group: "mark",
    shapes: [
      shape(ANY, "//"),
      shape(ALPHA, ALPHA, PATH_START),
      shape(ANY, "]("),
      shape(...ATTRIBUTE_END, "="),
      [...ATTRIBUTE_END, BLANK, exactly("=")],
      shape(BLANK, BLANK, "="),
      shape(ANY, "www."),
    ],
  },
  check(view, anchor, matches) {
    const start = linkStart(view, anchor);
    if (start < 0) return anchor + 1;
    return Math.max(anchor + 1, readLink(view, start, syntaxBefore(view, start), 0, LINK, matches));
  },
};

function linkStart(view: View, anchor: number): number {
  if (view.has(anchor, "//")) {
    if (view.at(anchor - 1) === COLON) return view.runStart(anchor - 1, SCHEME, 24);
    // Otherwise it is a comment in code.
    return view.at(view.runEnd(anchor + 2, HOST_LABEL, 64)) === DOT ? anchor : -1;
  }
  if (view.has(anchor, "www.")) return view.is(anchor - 1, HOST) ? -1 : anchor;
  if (view.has(anchor, "](")) return destination(view, anchor + 2);
  if (view.at(anchor + 1) === EQUALS) {
    if (!followsAttribute(view, view.runStart(anchor + 1, BLANK, 8))) return -1;
    const value = view.runEnd(anchor + 2, BLANK, 8);
    return destination(view, view.is(value, QUOTE) ? value + 1 : value);
  }
  if (!view.is(anchor, ALPHA) || !view.is(anchor - 1, ALPHA)) return -1;
  // A host with no scheme, as in example.com/path.
  if (!view.is(anchor + 1, PATH_START) || view.at(view.runStart(anchor, ALPHA, 16) - 1) !== DOT) return -1;
  const start = view.runStart(anchor, HOST, REACH_BACK);
  return view.at(start - 1) === SLASH ? -1 : start;
}

/** A destination that has no scheme and no two slashes, however escaped, is relative and names no host. */
function destination(view: View, opening: number): number {
  const opener = view.runEnd(opening, WHITESPACE, 16);
  const start = view.at(opener) === LESS_THAN ? opener + 1 : opener;
  return ABSOLUTE.test(view.slice(start, view.runEnd(start, ORDINARY, 12))) ? start : -1;
}

function followsAttribute(view: View, end: number): boolean {
  return ATTRIBUTES.some(
    (name) => view.hasInAnyCase(end - name.length, name) && !view.is(end - name.length - 1, ALPHA),
  );
}

function syntaxBefore(view: View, start: number): Syntax {
  const opened = view.runStart(start, WHITESPACE, 16);
  const opener = view.at(opened - 1);
  const equals = view.runStart(opened - 1, BLANK, 8) - 1;
  if (QUOTE[opener] === 1 && view.at(equals) === EQUALS && followsAttribute(view, view.runStart(equals, BLANK, 8))) {
    return { closer: opener, spansSpaces: true, isDestination: true };
  }
  const before = view.at(start - 1);
  if (before === LESS_THAN) return { closer: GREATER_THAN, spansSpaces: true, isDestination: true };
  if (view.has(opened - 2, "](")) return { closer: CLOSE_PAREN, spansSpaces: false, isDestination: true };
  const isDestination = view.has(opened - 2, "]:") || (before === EQUALS && followsAttribute(view, start - 1));
  const closer =
    before === OPEN_PAREN
      ? CLOSE_PAREN
      : before === OPEN_BRACKET
        ? CLOSE_BRACKET
        : ENCLOSING[before] === 1
          ? before
          : 0;
  return { closer, spansSpaces: false, isDestination };
}

function readLink(
  view: View,
  start: number,
  syntax: Syntax,
  openParens: number,
  type: string,
  matches: Matches,
): number {
  const limit = start + LONGEST_LINK;
  let depth = openParens;
  let end = view.runEnd(start, ORDINARY, LONGEST_LINK);
  for (; end < limit && end < view.length; end = view.runEnd(end + 1, ORDINARY, limit - end - 1)) {
    const byte = view.at(end);
    if (byte === OPEN_PAREN) depth++;
    else if (byte === CLOSE_PAREN && depth > 0) depth--;
    else if (endsLink(view, end, syntax)) break;
  }
  if (end > start) matches.add(start, end, end < limit ? type : LINK_REST);
  if (end >= limit) {
    const rest: Check = (_, next) => readLink(view, next, syntax, depth, LINK_REST, matches);
    matches.continueWith(rest);
  }
  return end;
}

function endsLink(view: View, position: number, { closer, spansSpaces, isDestination }: Syntax): boolean {
  const byte = view.at(position);
  if (isDestination) {
    // A renderer does not decode what we fold.
    const ends = byte === closer || (!spansSpaces && WHITESPACE[byte] === 1);
    return ends && view.written(position).charCodeAt(0) === byte && view.at(position - 1) !== BACKSLASH;
  }
  if (view.encodingAt(position) === PERCENT_ENCODED) return false;
  if (byte === CLOSE_BRACKET) return closer === CLOSE_BRACKET && view.at(position + 1) === OPEN_PAREN;
  // The end of a JSON string, or of a Chinese or Japanese clause, which no space follows.
  if (byte === DOUBLE_QUOTE && view.is(position + 1, JSON_PUNCTUATION)) return true;
  if (byte === COMMA || byte === SYMBOL) return "，。、".includes(view.written(position));
  return byte === closer || byte === LESS_THAN || WHITESPACE[byte] === 1;
}
