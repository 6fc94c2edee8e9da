import { passesLuhn } from "./checksums.ts";
import { type DigitGroups, DOTS, HYPHENS, SPACES } from "./digit-groups.ts";
import type { NumberContext } from "./number-context.ts";

/** The first four digits and the lengths that each network issues. */
const ISSUERS: readonly (readonly [network: string, first: number, last: number, lengths: readonly number[]])[] = [
  ["Visa", 4000, 4999, [13, 16, 19]],
  ["Mastercard", 5100, 5599, [16]],
  ["Mastercard", 2221, 2720, [16]],
  ["American Express", 3400, 3499, [15]],
  ["American Express", 3700, 3799, [15]],
  ["Diners Club", 3000, 3059, [14, 16]],
  ["Diners Club", 3095, 3095, [14, 16]],
  ["Diners Club", 3600, 3699, [14, 16]],
  ["Diners Club", 3800, 3999, [14, 16]],
  ["JCB", 3500, 3599, [16, 19]],
  ["JCB", 1800, 1800, [15]],
  ["JCB", 2131, 2131, [15]],
  ["Discover, RuPay, Maestro", 6000, 6999, [16, 19]],
  ["UnionPay", 6200, 6299, [17, 18]],
  ["UnionPay, RuPay", 8100, 8299, [16]],
  ["Maestro, Elo, Dankort", 5000, 5099, [16, 19]],
  ["Maestro", 5600, 5899, [16, 19]],
  ...[5018, 5020, 5038, 5893, 6304, 6759, 6761, 6762, 6763].map(
    (prefix) => ["Maestro", prefix, prefix, [12, 13, 14, 15, 17, 18]] as const,
  ),
  ["Mir", 2200, 2205, [16]],
  ["Troy", 9792, 9792, [16]],
];

const LAYOUTS = new Set([4444, 465, 464, 44443, 4443, 4442, 4441, 445, 4432, 88, 69]);

export function isCard(number: DigitGroups, context: NumberContext): boolean {
  const { digitCount, groups, separators } = number;
  if (digitCount < 12 || digitCount > 19 || number.plus || !passesLuhn(number.digits, digitCount)) return false;
  if (groups === 1 ? number.continuesWith === DOTS : !isSingle(separators)) return false;
  if (groups > 1 && number.size(0) < 4) return false;
  if ((groups === 1 || LAYOUTS.has(number.layout)) && hasIssuer(number)) {
    // Ids and timestamps pass the checksum one time in ten, so the rarer lengths give way to their label.
    if (digitCount === 15 || digitCount === 16 || context.label !== "other") return true;
  }
  return (groups === 1 || number.continuesWith === 0 || digitCount >= 16) && context.subject === "card";
}

function isSingle(separators: number): boolean {
  return separators === SPACES || separators === HYPHENS || separators === DOTS;
}

function hasIssuer(number: DigitGroups): boolean {
  const prefix = number.value(0, 4);
  return ISSUERS.some(
    ([, first, last, lengths]) => prefix >= first && prefix <= last && lengths.includes(number.digitCount),
  );
}
