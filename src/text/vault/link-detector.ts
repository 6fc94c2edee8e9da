import {
  ALPHA,
  ANY,
  BLANK,
  byteClass,
  CLOSE_PAREN,
  COLON,
  DOT,
  EQUALS,
  LESS_THAN,
  OPEN_BRACKET,
  OPEN_PAREN,
  QUOTE,
  SLASH,
  WHITESPACE,
} from "../search/bytes.ts";
import { type Check, type Detector, type Matches, REACH_BACK, shape } from "../search/detector.ts";
import { PLAIN } from "../search/escapes.ts";
import type { View } from "../search/view.ts";

export const LINK = "LINK";
/** The rest of a link that is too long to hold. Nothing in it is restored. */
export const LINK_REST = "LINK_REST";
const LONGEST_LINK = 2048;

const PATH_START = byteClass(/[/?]/);
const ABSOLUTE = /^(?:https?\\?:|[htps/\\]{0,5}&(?:#|colon|sol|bsol|tab|newline)|[/\\]{2})/i;
const HOST = byteClass(/[\w.[\]\xc0-\xff-]/);
const ORDINARY = byteClass(/[^\s"'`<>()\]]/);
const ATTRIBUTES = ["src", "href", "srcset", "action", "poster"];

/** Where a renderer would take a link to end. */
interface Syntax {
  /** The quote or bracket that closes it, if any. */
  readonly closer: number;
  /** Inside an HTML attribute or angle brackets, a link goes on across spaces. */
  readonly spansSpaces: boolean;
  readonly inLinkText: boolean;
}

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
      shape(ALPHA, byteClass(/[cftnr]/i), "="),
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
  if (view.has(anchor, "//")) return view.at(anchor - 1) === COLON ? view.runStart(anchor - 1, ALPHA, 16) : anchor;
  if (view.has(anchor, "www.")) return view.is(anchor - 1, HOST) ? -1 : anchor;
  if (view.has(anchor, "](")) return destination(view, anchor + 2);
  if (!view.is(anchor, ALPHA) || !view.is(anchor - 1, ALPHA)) return -1;
  if (view.at(anchor + 1) === EQUALS) {
    const isAttribute = ATTRIBUTES.some(
      (name) => view.hasInAnyCase(anchor + 1 - name.length, name) && view.is(anchor - name.length, WHITESPACE),
    );
    return isAttribute && view.is(anchor + 2, QUOTE) ? destination(view, anchor + 3) : -1;
  }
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

function syntaxBefore(view: View, start: number): Syntax {
  const opened = view.runStart(start, WHITESPACE, 16);
  const inAttribute = view.is(opened - 1, QUOTE) && view.at(view.runStart(opened - 1, BLANK, 8) - 1) === EQUALS;
  const before = view.at(inAttribute ? opened - 1 : start - 1);
  const inLinkText = before === OPEN_BRACKET;
  if (QUOTE[before] === 1) return { closer: before, spansSpaces: inAttribute, inLinkText };
  if (before === LESS_THAN) return { closer: 0x3e, spansSpaces: true, inLinkText };
  const inParens = view.at(opened - 1) === OPEN_PAREN;
  return { closer: inParens ? CLOSE_PAREN : 0, spansSpaces: false, inLinkText };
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
  if (end > start) matches.add(start, end, type);
  if (end >= limit) {
    const rest: Check = (_, next) => readLink(view, next, syntax, depth, LINK_REST, matches);
    matches.continueWith(rest);
  }
  return end;
}

function endsLink(view: View, position: number, { closer, spansSpaces, inLinkText }: Syntax): boolean {
  const byte = view.at(position);
  const candidate =
    byte === closer ||
    (!spansSpaces && (WHITESPACE[byte] === 1 || (byte === LESS_THAN && closer !== CLOSE_PAREN))) ||
    (inLinkText && view.has(position, "]("));
  if (!candidate) return false;
  // A renderer does not decode what we fold, except the escapes of a JSON string that the link fills.
  if (QUOTE[closer] === 1 && !spansSpaces && view.encodingAt(position) > PLAIN) return true;
  return view.written(position).charCodeAt(0) === byte && view.at(position - 1) !== 0x5c;
}
