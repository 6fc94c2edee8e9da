import { ALNUM, BLANK, byteClass, DIGIT, DOT, LOWER, NEWLINE, SPACE } from "../search/bytes.ts";
import type { View } from "../search/view.ts";
import { type DigitGroups, DOTS, HYPHENS, PARENS, SLASHES, SPACES } from "./digit-groups.ts";
import type { NumberContext } from "./number-context.ts";

/** No country calling code starts with these digits. */
const UNASSIGNED_ZONES = new Set([28, 83, 89]);

/** Layouts of mobile numbers that are dialled with no leading zero, and their first digits. */
const MOBILE_LAYOUTS: readonly (readonly [country: string, layout: number, first: number, last: number])[] = [
  ["China", 344, 13, 19],
  ["India", 55, 60, 99],
  ["Spain", 3222, 60, 99],
  ["Italy", 37, 32, 39],
  ["Brazil", 254, 11, 99],
  ["Switzerland", 2322, 74, 79],
  ["Russia", 13322, 73, 89],
];

const THOUSANDS = new Set([233, 333, 1333, 2333]);
const BEFORE_PHONE = byteClass(/[a-z,\xe0-\xff]/);
const AFTER_PHONE = byteClass(/[.,?!]/);
const JOINED = byteClass(/[./-]/);
const EXTENSION_MARKS = ["extension", "ext", "x"];

export function isPhone(view: View, number: DigitGroups, context: NumberContext): boolean {
  const { digitCount } = number;
  if (digitCount < 7 || digitCount > 15 + Number(number.digits[1] === 0) * 2) return false;
  if (number.plus) return isInternational(view, number) || context.subject === "phone" || context.leadsToPhone;
  if (number.groups === 1) {
    return context.subject === "phone" || (context.subject === "unknown" && isLabelledBare(number, context));
  }
  if (isDate(number) || isDecimal(number) || (number.separators === DOTS && isYear(number, 0))) return false;
  if (isNorthAmerican(number, context) || hasAreaCodeInParens(number)) return true;
  const { subject } = context;
  if (subject === "phone") return !isYearRange(number);
  if (number.followsNumber && !hasTrunkPrefix(number)) return false;
  if (context.hasPhoneLabelAfter(number.end)) return true;
  if (
    !number.isolated ||
    context.label !== "unknown" ||
    (view.is(number.start - 1, JOINED) && view.is(number.start - 2, ALNUM))
  )
    return false;
  if (isOtherCode(number)) return false;
  if (hasTrunkPrefix(number) || isMobileLayout(number) || isHyphenatedLikePhone(number)) return true;
  return subject === "unknown" && isEvenlyGrouped(number) && (isSpacedLikePhone(view, number) || context.hintsAtPhone);
}

/** A US postcode, a range of pages, a path, or a decimal with leading zeros. */
function isOtherCode(number: DigitGroups): boolean {
  const { layout, separators, groups } = number;
  if (groups > 2) return separators === SLASHES || (separators & PARENS) !== 0;
  const span = number.groupValue(1) - number.groupValue(0);
  return (
    (separators & (DOTS | PARENS)) !== 0 || (separators === HYPHENS && (layout === 54 || (span > 0 && span < 100)))
  );
}

function isLabelledBare(number: DigitGroups, context: NumberContext): boolean {
  const hasTrunk =
    number.digits[0] === 0 && number.digits[1] !== 0 && (number.digitCount === 10 || number.digitCount === 11);
  return (hasTrunk && context.hintsAtPhone) || context.leadsToPhone || context.hasPhoneLabelAfter(number.end);
}

function isInternational(view: View, number: DigitGroups): boolean {
  const { digitCount, digits, groups } = number;
  if (groups === 2 && number.separators === DOTS && number.size(1) !== 10 && number.size(1) !== 9) return false;
  if (isDate(number) || digits[0] === 0) return false;
  if (digits[0] === 1 || digits[0] === 7) return digitCount === 11 || (groups > 2 && digitCount > 9);
  // A diff starts its added lines with a plus too.
  const shortest = groups > 1 ? 8 : view.at(number.start - 1) === NEWLINE ? 10 : 9;
  return digitCount >= shortest && !UNASSIGNED_ZONES.has(number.value(0, 2));
}

function isNorthAmerican(number: DigitGroups, context: NumberContext): boolean {
  const { layout, separators, digits } = number;
  const prefix = layout === 1334 && digits[0] === 1 ? 1 : layout === 3334 && number.value(0, 3) === 1 ? 3 : 0;
  if ((prefix === 0 && layout !== 334) || (separators & SLASHES) !== 0) return false;
  return separators !== SPACES || (number.isolated && digits[prefix]! >= 2 && context.label !== "other");
}

function hasAreaCodeInParens(number: DigitGroups): boolean {
  if ((number.separators & PARENS) === 0 || number.digitCount < 8 || number.digitCount > 13) return false;
  // A citation such as 71 (2009) 623.
  if (isYear(number, number.startsInParens ? 0 : 1) || ((number.separators & SLASHES) !== 0 && number.groups === 2))
    return false;
  if (!number.startsInParens) return number.groups > 2 && number.size(0) <= 4 && number.size(number.groups - 1) >= 2;
  return number.size(number.groups - 1) >= 2 && (number.groups > 2 || (number.separators & DOTS) === 0);
}

/** Most countries dial a zero before the area code, and two before a country code. */
function hasTrunkPrefix(number: DigitGroups): boolean {
  const { digits, digitCount } = number;
  if (digits[0] !== 0 || number.size(0) < 2 || number.size(0) > 6 || !hasNoLoneDigits(number, 2)) return false;
  if (isBinary(number)) return false;
  return digits[1] === 0
    ? digits[2] !== 0 && digitCount >= 11 && number.size(0) <= 5 && number.layout !== 444
    : digitCount >= 9 && digitCount <= 12;
}

function isMobileLayout(number: DigitGroups): boolean {
  const start = number.value(0, 2);
  if ((number.separators & (DOTS | SLASHES)) !== 0 || (number.layout === 55 && number.separators !== SPACES))
    return false;
  return MOBILE_LAYOUTS.some(([, layout, first, last]) => layout === number.layout && start >= first && start <= last);
}

function isHyphenatedLikePhone(number: DigitGroups): boolean {
  const { groups, digitCount } = number;
  // A range, unlike 555-0132, runs upward and has no leading zeros.
  if (number.separators === HYPHENS && (number.layout === 34 || number.layout === 44) && number.digits[0]! >= 2) {
    return (
      !isYear(number, 0) &&
      number.groupValue(1) < Math.max(number.groupValue(0), 1000) &&
      number.groupValue(1) % 100 > 1
    );
  }
  if (number.separators !== HYPHENS || groups < 3 || digitCount < 8 || digitCount > 11) return false;
  // 324 is the layout of an SSN, which was not valid if it got here.
  return number.layout !== 324 && number.size(0) <= 3 && isEvenlyGrouped(number);
}

/**
 * Many countries dial no leading zero and write `79 56 12 34` or `8123 4567`. So do lists of numbers,
 * which is why it counts only within a sentence, and not if its groups are round or rising.
 */
function isSpacedLikePhone(view: View, number: DigitGroups): boolean {
  const { groups, digitCount, layout, start, end } = number;
  if (number.separators !== SPACES || digitCount < 8 || digitCount > 11 || number.digits[0] === 1) return false;
  if (THOUSANDS.has(layout) || isYear(number, 0) || isYear(number, groups - 1)) return false;
  const values = Array.from({ length: groups }, (_, group) => number.groupValue(group));
  const rising = groups > 2 && values.every((value, group) => group === 0 || value > values[group - 1]!);
  if (rising || values.every((value) => value % 10 === 0 || value % 16 === 0)) return false;
  const afterWord = view.at(start - 1) === SPACE && view.is(start - 2, BEFORE_PHONE);
  const beforeWord = view.at(end) === SPACE && view.runEnd(end + 1, LOWER, 2) === end + 3;
  return afterWord && (beforeWord || (view.is(end, AFTER_PHONE) && !view.is(end + 1, DIGIT)));
}

/** Groups as people write phone numbers, and not an amount in thousands or a span of years. */
function isEvenlyGrouped(number: DigitGroups): boolean {
  const thousands =
    number.layout % 100 === 33 && (number.separators === DOTS || number.value(number.digitCount - 3, 3) === 0);
  return (
    number.digitCount <= 13 && hasNoLoneDigits(number, 1) && !thousands && !isYearRange(number) && !isBinary(number)
  );
}

function hasNoLoneDigits(number: DigitGroups, fromGroup: number): boolean {
  for (let group = fromGroup; group < number.groups; group++) if (number.size(group) < 2) return false;
  return true;
}

function isBinary({ digits, digitCount }: DigitGroups): boolean {
  for (let index = 0; index < digitCount; index++) if (digits[index]! > 1) return false;
  return true;
}

function isDecimal(number: DigitGroups): boolean {
  if ((number.separators & DOTS) === 0 || (number.separators & PARENS) !== 0) return false;
  if (number.groups === 2) return number.layout !== 34 && (number.digits[0] !== 0 || number.size(0) === 1);
  return number.separators !== DOTS && number.digits[0] !== 0;
}

function isYear(number: DigitGroups, group: number): boolean {
  return number.size(group) === 4 && number.groupValue(group) >= 1800 && number.groupValue(group) < 2100;
}

function isYearRange(number: DigitGroups): boolean {
  return isYear(number, 0) && isYear(number, 1);
}

/** Whether it starts with a date, in any of the three orders. */
function isDate(number: DigitGroups): boolean {
  if (number.groups < 3 || number.size(1) > 2) return false;
  const yearFirst = isYear(number, 0);
  if (!yearFirst && !isYear(number, 2)) return false;
  const other = yearFirst ? 2 : 0;
  const [one, two] = [number.groupValue(other), number.groupValue(1)];
  return number.size(other) <= 2 && Math.min(one, two) <= 12 && Math.max(one, two) <= 31;
}

/** The end of an extension such as `x204` or `ext. 204`, or `end` if there is none. */
export function extensionEnd(view: View, end: number): number {
  const markStart = view.runEnd(end, BLANK, 1);
  const mark = EXTENSION_MARKS.find((word) => view.hasInAnyCase(markStart, word));
  if (mark === undefined) return end;
  let digits = markStart + mark.length;
  if (mark !== "x") digits = view.runEnd(view.at(digits) === DOT ? digits + 1 : digits, BLANK, 1);
  const digitsEnd = view.runEnd(digits, DIGIT, 6);
  return digitsEnd > digits && !view.is(digitsEnd, ALNUM) ? digitsEnd : end;
}
