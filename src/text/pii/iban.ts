import { ALNUM, ALPHA, byteClass, DIGIT, letterPair, TO_LOWER, ZERO } from "../search/bytes.ts";
import { type Detector, shape } from "../search/detector.ts";
import type { View } from "../search/view.ts";

const COUNTRIES_BY_LENGTH: Readonly<Record<number, string>> = {
  15: "NO",
  16: "BE",
  18: "DK FI FK FO GL NL SD",
  19: "MK SI",
  20: "AT BA EE KZ LT LU MN XK",
  21: "CH HR LI LV",
  22: "BG BH CR DE GB GE IE ME RS VA",
  23: "AE GI IL IQ OM SO TL",
  24: "AD CZ DZ ES MD PK RO SA SE SK TN VG",
  25: "AO CV LY MZ PT ST",
  26: "IR IS TR",
  27: "BI CM DJ FR GR IT MC MG MR SM",
  28: "AL AZ BY CI CY DO GT HN HU LB MA NI PL SN SV",
  29: "BR EG PS QA UA",
  30: "JO KW MU YE",
  31: "MT SC",
  32: "LC",
  33: "RU",
};

const LENGTHS = new Uint8Array(1024);
for (const [length, countries] of Object.entries(COUNTRIES_BY_LENGTH)) {
  for (const country of countries.split(" ")) {
    LENGTHS[letterPair(country.charCodeAt(0), country.charCodeAt(1))] = Number(length);
  }
}

const SEPARATOR = byteClass(/[ .-]/);
const AFTER_CHECK_DIGITS = byteClass(/[a-z\d .-]/i);

/** The anchor is the second letter of the country code. */
export const ibanDetector: Detector = {
  trigger: { group: "mixed", shapes: [shape(ALPHA, ALPHA, DIGIT, DIGIT, AFTER_CHECK_DIGITS, ALNUM)] },
  check(view, anchor, matches) {
    const start = anchor - 1;
    if (view.is(start - 1, ALNUM) || view.runEnd(start, ALPHA, 3) !== start + 2) return anchor + 1;
    const length = LENGTHS[letterPair(view.at(start), view.at(anchor))]!;
    if (length === 0 || view.runEnd(start + 2, DIGIT, 2) !== start + 4) return anchor + 1;
    let remainder = 0;
    let end = start + 4;
    for (let read = 4; read < length; read++) {
      if (view.is(end, SEPARATOR)) end++;
      if (!view.is(end, ALNUM)) return anchor + 1;
      remainder = append(remainder, view, end++);
    }
    for (let position = start; position < start + 4; position++) remainder = append(remainder, view, position);
    if (remainder !== 1 || view.is(end, ALNUM)) return anchor + 1;
    matches.add(start, end, "IBAN");
    return end;
  },
};

/** Letters count as the numbers 10 to 35. */
function append(remainder: number, view: View, position: number): number {
  const byte = TO_LOWER[view.at(position)]!;
  return (DIGIT[byte] === 1 ? remainder * 10 + byte - ZERO : remainder * 100 + byte - 87) % 97;
}
