import { ANY, type ByteClass, byteClass, COLON, complement, DIGIT, DOT, HYPHEN, WORD } from "../search/bytes.ts";
import { type Detector, exactly, type Matches } from "../search/detector.ts";
import type { View } from "../search/view.ts";
import { isCard } from "./card.ts";
import { DigitGroups, DOTS, HYPHENS, SLASHES, SPACES } from "./digit-groups.ts";
import { dottedQuadEnd, identifiesHost } from "./ip.ts";
import { dniLetterEnd, nationalIdType } from "./national-id.ts";
import { NumberContext } from "./number-context.ts";
import { extensionEnd, isPhone } from "./phone.ts";

const BEFORE_NUMBER = byteClass(/[^\w\xc0-\xff]/);
const IN_NUMBER = byteClass(/[\d ()./-]/);
const FEWEST_DIGITS = 7;
const REST_OF_NUMBER = Array<ByteClass>(FEWEST_DIGITS - 1).fill(IN_NUMBER);

const number = new DigitGroups();
const context = new NumberContext();

/** Everything that is written as digits in groups: addresses, cards, national ids and phones. */
export const numberDetector: Detector = {
  trigger: {
    group: "number",
    shapes: [
      [ANY, byteClass(/[^\w.\xc0-\xff]/), DIGIT, ...REST_OF_NUMBER],
      [complement(DIGIT), exactly("."), DIGIT, ...REST_OF_NUMBER],
    ],
  },
  check(view, anchor, matches) {
    if (!view.is(anchor, DIGIT) || !view.is(anchor - 1, BEFORE_NUMBER)) return anchor + 1;
    const before = view.at(anchor - 1);
    const continuesNumber = view.is(anchor - 2, DIGIT);
    if (before === DOT && continuesNumber) return anchor + 1;
    if (isIsoDate(view, anchor)) return afterTime(view, anchor + 10);
    const addressEnd = dottedQuadEnd(view, anchor);
    if (addressEnd > 0) {
      context.moveTo(view, anchor);
      if (identifiesHost(view, anchor, addressEnd, context)) matches.add(anchor, addressEnd, "IP_ADDRESS");
      return addressEnd;
    }
    if ((before === HYPHEN && continuesNumber) || !hasEnoughDigits(view, anchor)) return anchor + 1;
    number.read(view, anchor);
    context.moveTo(view, number.start);
    return matchLongest(view, matches) ?? anchor + 1;
  },
};

function hasEnoughDigits(view: View, start: number): boolean {
  let digits = 0;
  for (let position = start; digits < FEWEST_DIGITS && position < start + 4 * FEWEST_DIGITS; position++) {
    const byte = view.at(position);
    if (IN_NUMBER[byte] !== 1) break;
    digits += DIGIT[byte]!;
  }
  return digits === FEWEST_DIGITS;
}

/** Logs start every line with one, so it is read two bytes at a time. */
function isIsoDate(view: View, start: number): boolean {
  if (view.at(start + 4) !== HYPHEN || view.at(start + 7) !== HYPHEN || view.is(start + 10, DIGIT)) return false;
  if (start + 10 > view.length) return false;
  const { data } = view;
  const century = data.getUint16(start);
  const digits = data.getUint16(start + 2) & data.getUint16(start + 5) & data.getUint16(start + 8);
  return (century === 0x3139 || century === 0x3230) && (digits & 0x7070) === 0x3030;
}

function afterTime(view: View, dateEnd: number): number {
  const hasTime = view.at(dateEnd + 3) === COLON && view.at(dateEnd + 6) === COLON && view.is(dateEnd + 8, DIGIT);
  return hasTime ? dateEnd + 9 : dateEnd;
}

/** What follows a number, such as an expiry date, must not hide it. So groups are dropped from its end. */
function matchLongest(view: View, matches: Matches): number | undefined {
  const report = (end: number, type: string): number => {
    matches.add(number.start, end, type);
    return end;
  };
  let phoneEnd = -1;
  for (let groups = number.available; groups > 0; groups--) {
    number.take(groups);
    if (number.digitCount < FEWEST_DIGITS) break;
    if (number.digitCount === 8 && (groups === 1 || number.layout === 233)) {
      const letterEnd = dniLetterEnd(view, number.end, number.value(0, 8));
      if (letterEnd > 0) return report(letterEnd, "ES_DNI");
    }
    const end = extensionEnd(view, number.end);
    if (view.is(end, WORD) || startsTime(view, number.end)) continue;
    if (isCard(number, context)) return report(number.end, "CREDIT_CARD");
    if (number.continuesWith !== 0 && number.continuesWith !== SPACES && !endsBeforeSlash()) continue;
    const type = nationalIdType(number, context);
    if (type !== undefined) return report(number.end, type);
    // A shorter reading wins if a space follows its hyphens, as in "415-555-0132 24 hours".
    if ((phoneEnd < 0 || endsAtFirstSpace()) && isPhone(view, number, context)) phoneEnd = end;
  }
  return phoneEnd < 0 ? undefined : report(phoneEnd, "PHONE");
}

function startsTime(view: View, end: number): boolean {
  return view.at(end) === COLON && number.size(number.groups - 1) <= 2 && view.is(end + 1, DIGIT);
}

function endsBeforeSlash(): boolean {
  return number.continuesWith === SLASHES && number.digitCount >= 9 && (number.separators & SLASHES) === 0;
}

function endsAtFirstSpace(): boolean {
  return (
    number.digitCount >= 10 &&
    number.groups >= 3 &&
    (number.separators & (HYPHENS | DOTS)) !== 0 &&
    number.size(number.groups - 1) === 4
  );
}
