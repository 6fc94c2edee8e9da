import { byteClass, DIGIT, NOT_ALNUM } from "../search/bytes.ts";
import { type Detector, shape } from "../search/detector.ts";
import { dniLetterEnd } from "./national-id.ts";

const SERIES = byteClass(/[XYZ]/);

/** Spain's number for foreigners is a DNI whose first digit is written as X, Y or Z. */
export const nieDetector: Detector = {
  trigger: { group: "mixed", shapes: [shape(NOT_ALNUM, SERIES, DIGIT, DIGIT, DIGIT, DIGIT)] },
  check(view, anchor, matches) {
    if (!view.is(anchor, SERIES) || !view.is(anchor - 1, NOT_ALNUM)) return anchor + 1;
    const digitsEnd = view.runEnd(anchor + 1, DIGIT, 8);
    if (digitsEnd !== anchor + 8) return anchor + 1;
    const value = (view.at(anchor) - 0x58) * 1e7 + Number(view.slice(anchor + 1, digitsEnd));
    const end = dniLetterEnd(view, digitsEnd, value);
    if (end > 0) matches.add(anchor, end, "ES_DNI");
    return anchor + 1;
  },
};
