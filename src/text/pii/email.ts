import {
  ALNUM,
  ANY,
  APOSTROPHE,
  AT_SIGN,
  byteClass,
  COLON,
  DOT,
  LETTER,
  LETTER_OR_DIGIT,
  OPEN_PAREN,
  UNSPACED,
} from "../search/bytes.ts";
import { type Detector, shape, UNSPACED_REACH_BACK } from "../search/detector.ts";
import { PERCENT_ENCODED, PLAIN } from "../search/escapes.ts";
import type { View } from "../search/view.ts";

const LOCAL = byteClass(/[\w.%+'\xc0-\xff-]/);
const LOCAL_EDGE = byteClass(/[\w+\x80-\x9d\xc0-\xff-]/);
const LOCAL_START = byteClass(/[A-Za-z\d\x80-\x9d\xc0-\xff]/);
const LABEL = byteClass(/[A-Za-z\d\xc0-\xff-]/);
const USER_INFO = byteClass(/[^\s/"'<>,;?]/);
const REMOTE_PATH = byteClass(/[A-Za-z~/]/);
const PATH = byteClass(/[\w~/.-]/);
const STRING_PREFIX = byteClass(/[bfruEN]/);
const MAX_LOCAL = 64;
const MAX_USER_INFO = 128;
const MAX_LABELS = 8;
const MAX_UNSPACED_SUFFIX = 3;

/** Endings of `icon@2x.png` and `getty@tty1.service`, none of which is a mail domain. */
const FILE_ENDINGS = new Set(
  `png jpg jpeg gif svg webp avif ico pdf js mjs cjs jsx ts tsx css scss json yaml yml html txt xml csv log lock patch
   tgz gz tar map wasm dll exe service socket timer mount scope slice`.split(/\s+/),
);
const COMMON_ENDINGS = /^(?:com|org|net|edu|gov|info|[a-z\xc0-\xff]{2})$/;

/** The anchor is the last character of the local part. */
export const emailDetector: Detector = {
  trigger: { group: "mark", shapes: [shape(ANY, LOCAL_EDGE, "@", LOCAL_START)] },
  reachesBackIntoUnspaced: true,
  check(view, anchor, matches) {
    const sign = anchor + 1;
    if (!view.is(anchor, LOCAL_EDGE) || view.at(sign) !== AT_SIGN || !view.is(sign + 1, LOCAL_START)) return sign;
    const start = localStart(view, sign);
    const end = start < sign ? domainEnd(view, sign + 1) : -1;
    if (end < 0 || isRemoteLogin(view, start, sign, end)) return sign;
    matches.add(start, end, "EMAIL");
    return sign;
  },
};

function localStart(view: View, sign: number): number {
  // With no spaces to go by, a local part in Chinese or Thai takes the letters nearest to the sign.
  let start = view.is(sign - 1, UNSPACED)
    ? view.runStart(sign, UNSPACED, UNSPACED_REACH_BACK)
    : view.runStart(sign, LOCAL, MAX_LOCAL);
  for (let position = start; position < sign; position++) {
    if (view.has(position, "...") || isOpeningQuote(view, position)) start = position + 1;
  }
  while (start < sign && !view.is(start, LOCAL_START)) start++;
  return start;
}

/** As in `b'ida@…'`, but not in `o'brien@…`. */
function isOpeningQuote(view: View, position: number): boolean {
  if (view.at(position) !== APOSTROPHE) return false;
  const stringPrefix = view.is(position - 1, STRING_PREFIX) && !view.is(position - 2, LETTER);
  return stringPrefix || !view.is(position - 1, LETTER);
}

/** The end of the last label that can close a mail domain, or -1. */
function domainEnd(view: View, start: number): number {
  let end = -1;
  let unspaced = false;
  for (let position = start, labels = 0; labels < MAX_LABELS; labels++) {
    // Chinese text that follows an address and a full stop is not part of it.
    unspaced = view.is(position, UNSPACED) && (labels === 0 || unspaced);
    const labelEnd = view.runEnd(position, unspaced ? UNSPACED : LABEL, 63);
    if (labelEnd === position) break;
    if (labels > 0 && unspaced) end = Math.min(labelEnd, position + MAX_UNSPACED_SUFFIX);
    else if (labels > 0) {
      const lettersEnd = view.has(position, "xn--") ? labelEnd : view.runEnd(position, LETTER, 24);
      const ending = view.slice(position, lettersEnd).toLowerCase();
      const common = COMMON_ENDINGS.test(ending);
      if (FILE_ENDINGS.has(ending)) {
        if (view.at(labelEnd) !== DOT || !view.is(labelEnd + 1, ALNUM)) return labels > 1 ? end : -1;
      } else if (common || (ending.length > 2 && view.at(lettersEnd) !== OPEN_PAREN)) {
        if (!view.is(lettersEnd, LETTER_OR_DIGIT)) end = lettersEnd;
      }
    }
    if (view.at(labelEnd) !== DOT) break;
    position = labelEnd + 1;
  }
  return end;
}

/** `git@host:path`, or the `user:password@host` of a URL. */
function isRemoteLogin(view: View, start: number, sign: number, end: number): boolean {
  let userInfo = view.runStart(sign, USER_INFO, MAX_USER_INFO);
  while (
    view.encodingAt(userInfo - 1) === PERCENT_ENCODED &&
    view.encodingAt(sign) === PLAIN &&
    userInfo > sign - MAX_USER_INFO
  ) {
    userInfo = view.runStart(userInfo - 1, USER_INFO, MAX_LOCAL);
  }
  if (view.has(userInfo - 3, "://")) return true;
  // A matrix product, or the name of an SSH algorithm.
  if (view.has(sign, "@self.") || (view.has(sign, "@openssh.com") && view.slice(start, sign).includes("-")))
    return true;
  if (sign - start === 3 && view.has(start, "git")) return true;
  if (view.at(end) !== COLON || !view.is(end + 1, REMOTE_PATH)) return false;
  return view.slice(end + 1, view.runEnd(end + 1, PATH, 64)).includes("/");
}
