import { ALNUM, ANY, AT_SIGN, byteClass, COLON, SLASH } from "../search/bytes.ts";
import { type Detector, shape } from "../search/detector.ts";
import { PERCENT_ENCODED } from "../search/escapes.ts";
import type { View } from "../search/view.ts";
import { isDefaultOrKeyword } from "./labelled/value.ts";
import { looksRandom } from "./randomness.ts";
import { isStandIn } from "./stand-ins.ts";

const AUTHORITY = byteClass(/[^\s/"'`<>]/);
const AFTER_HOST = byteClass(/[?,;]/);
const MAX_AUTHORITY = 512;
const IN_DSN = byteClass(/[^\s"'`=,;<>{}\x80-\x9f]/);

/** The password of `scheme://user:password@host`, or a token that stands in place of the user. */
export const urlPasswordDetector: Detector = {
  trigger: { group: "mark", shapes: [shape(ALNUM, "://", ANY)] },
  check(view, anchor, matches) {
    if (!view.is(anchor - 1, ALNUM) || !view.has(anchor, "://")) return anchor + 1;
    const start = anchor + 3;
    const { colon, sign } = readAuthority(view, start, view.encodingAt(anchor) === PERCENT_ENCODED);
    if (sign < 0) return start;
    const userEnd = colon >= 0 && colon < sign ? colon : sign;
    const user = view.slice(start, userEnd);
    const password = view.slice(Math.min(userEnd + 1, sign), sign);
    if (user.length >= 20 && !user.includes("@") && !user.includes(".") && looksRandom(user)) {
      matches.add(start, userEnd, "URL_CREDENTIAL");
    }
    if (isPassword(password)) {
      matches.add(userEnd + 1, sign, "URL_CREDENTIAL");
    }
    return sign;
  },
};

/** The first colon and the last at-sign. Passwords are often pasted in with `@` or `/` unescaped. */
function readAuthority(view: View, start: number, wholeUrlEncoded: boolean) {
  let colon = -1;
  let sign = -1;
  for (let position = start; position < start + MAX_AUTHORITY; position++) {
    const byte = view.at(position);
    if (byte === COLON && colon < 0) colon = position;
    else if (byte === AT_SIGN) sign = position;
    else if (AUTHORITY[byte] !== 1 && (wholeUrlEncoded || view.encodingAt(position) !== PERCENT_ENCODED)) {
      const afterPort = colon < 0 || /^\d*$|^\$|^\{|\]|:/.test(view.slice(colon + 1, position));
      if (byte !== SLASH || sign >= 0 || afterPort || view.at(position + 1) === SLASH) break;
    }
    if (sign >= 0 && AFTER_HOST[byte] === 1 && isHostName(view, sign + 1, position)) break;
  }
  return { colon, sign };
}

function isHostName(view: View, start: number, end: number): boolean {
  return /^[\w-]+(?:\.[\w-]+)*[.:][\w-]+$/.test(view.slice(start, Math.min(end, start + 80)));
}

/** Go's MySQL driver has no scheme: `user:password@tcp(host)/db`. */
export const dsnPasswordDetector: Detector = {
  trigger: { group: "mark", shapes: [shape(ANY, ANY, "@tcp(")] },
  check(view, anchor, matches) {
    const sign = anchor + 1;
    if (!view.has(sign, "@tcp(")) return sign;
    const login = view.slice(view.runStart(sign, IN_DSN, 64), sign);
    const password = login.slice(login.indexOf(":") + 1);
    if (password !== login && isPassword(password)) matches.add(sign - password.length, sign, "URL_CREDENTIAL");
    return sign;
  },
};

function isPassword(text: string): boolean {
  return text.length >= 3 && !isStandIn(text) && !isDefaultOrKeyword(text);
}
