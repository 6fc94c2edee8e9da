import { ALNUM, BASE64URL, byteClass, DOT, NOT_ALNUM } from "../search/bytes.ts";
import { addRun, type Detector, type Run, shape } from "../search/detector.ts";

const SEGMENTS: Run = { type: "JWT", members: byteClass(/[\w.=-]/), max: 8192 };
const LONGEST_HEADER = 320;

/** Signed or encrypted JSON web tokens. Their header is JSON, so its base64 starts with `eyJ`. */
export const jwtDetector: Detector = {
  trigger: { group: "prefix", shapes: [shape(NOT_ALNUM, "eyJ", BASE64URL, BASE64URL)] },
  check(view, anchor, matches) {
    if (view.is(anchor - 1, ALNUM) || !view.has(anchor, "eyJ")) return anchor + 1;
    const headerEnd = view.runEnd(anchor, BASE64URL, LONGEST_HEADER);
    if (headerEnd - anchor < 12) return anchor + 1;
    if (view.at(headerEnd) !== DOT) {
      // A header that carries certificates is long, but names its algorithm early.
      const start = Buffer.from(view.slice(anchor, headerEnd), "base64url").toString("latin1");
      if (headerEnd - anchor < LONGEST_HEADER || !start.includes('"alg"')) return Math.max(anchor + 1, headerEnd - 16);
    }
    let end = view.runEnd(anchor, SEGMENTS.members, SEGMENTS.max);
    if (end - anchor < SEGMENTS.max) while (view.at(end - 1) === DOT) end--;
    return end - headerEnd > 8 ? addRun(view, anchor, end, SEGMENTS, matches) : headerEnd;
  },
};
