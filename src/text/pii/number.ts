import { byteClass, COLON, DIGIT, DOT, HYPHEN, WORD, ZERO } from "../search/bytes.ts";
import { type Detector, type Matches, shape } from "../search/detector.ts";
import type { View } from "../search/view.ts";
import { isCard } from "./card.ts";
import { DigitGroups, DOTS, HYPHENS, SLASHES, SPACES } from "./digit-groups.ts";
import { identifiesHost, isDottedQuad } from "./ip.ts";
import { dniLetterEnd, nationalIdType } from "./national-id.ts";
import { NumberContext } from "./number-context.ts";
import { extensionEnd, isPhone } from "./phone.ts";

const BEFORE_NUMBER = byteClass(/[^\w\xc0-\xff]/);
const IN_NUMBER = byteClass(/[\d ()./-]/);
const FEWEST_DIGITS = 7;

const number = new DigitGroups();
const context = new NumberContext();

/** Everything that is written as digits in groups: addresses, cards, national ids and phones. */
export const numberDetector: Detector = {
  trigger: { group: "number", shapes: [shape(BEFORE_NUMBER, DIGIT, IN_NUMBER, IN_NUMBER, IN_NUMBER, IN_NUMBER)] },
  check(view, anchor, matches) {
    if (!view.is(anchor, DIGIT) || !view.is(anchor - 1, BEFORE_NUMBER)) return anchor + 1;
    const before = view.at(anchor - 1);
    const continuesNumber = view.is(anchor - 2, DIGIT);
    if (before === DOT && continuesNumber) return anchor + 1;
    if (isIsoDate(view, anchor)) return anchor + 10;
    if (view.runEnd(anchor, IN_NUMBER, FEWEST_DIGITS) < anchor + FEWEST_DIGITS) return anchor + 1;
    number.read(view, anchor);
    context.moveTo(view, number.start);
    if (number.available >= 4) {
      number.take(4);
      if (isDottedQuad(number) && !view.is(number.end, WORD)) {
        if (identifiesHost(view, number, context)) matches.add(anchor, number.end, "IP_ADDRESS");
        return number.end;
      }
    }
    return before === HYPHEN && continuesNumber ? anchor + 1 : (matchLongest(view, matches) ?? anchor + 1);
  },
};

/** Logs start every line with one. */
function isIsoDate(view: View, start: number): boolean {
  const century = (view.at(start) - ZERO) * 10 + view.at(start + 1) - ZERO;
  if ((century !== 19 && century !== 20) || view.runEnd(start, DIGIT, 5) !== start + 4) return false;
  if (view.at(start + 4) !== HYPHEN || view.runEnd(start + 5, DIGIT, 3) !== start + 7) return false;
  return view.at(start + 7) === HYPHEN && view.runEnd(start + 8, DIGIT, 3) === start + 10;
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
