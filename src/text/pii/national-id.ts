import { ALNUM, HYPHEN } from "../search/bytes.ts";
import type { View } from "../search/view.ts";
import { mod11CheckDigit, passesLuhn, passesVerhoeff } from "./checksums.ts";
import { type DigitGroups, DOTS, HYPHENS, SPACES } from "./digit-groups.ts";
import type { NumberContext } from "./number-context.ts";
import type { PiiType } from "./types.ts";

/** An id in its customary layout counts by itself. In any other, it needs its name nearby. */
export function nationalIdType(number: DigitGroups, context: NumberContext): PiiType | undefined {
  if (number.plus) return undefined;
  const { digits, digitCount, layout, separators } = number;
  const bare = number.groups === 1;
  if (digitCount === 9) {
    if ((layout === 324 && separators === HYPHENS) || ((bare || layout === 324) && context.subject === "ssn")) {
      return isSsn(number) ? "SSN" : isItin(number) ? "TAX_ID" : undefined;
    }
    if ((bare || layout === 333) && passesLuhn(digits, 9) && context.subject === "sin") return "CA_SIN";
  } else if (digitCount === 10) {
    if (mod11CheckDigit(digits, 9) === digits[9] && context.subject === "nhs") return "UK_NHS";
  } else if (digitCount === 11) {
    const customary = layout === 3332 && separators === (DOTS | HYPHENS);
    if (isCpf(digits) && (customary || context.subject === "cpf")) return "BR_CPF";
  } else if (digitCount === 12 && digits[0]! >= 2 && passesVerhoeff(digits, 12)) {
    const customary = layout === 444 && separators === SPACES && number.isolated && !startsWithYears(number);
    if (context.subject === "aadhaar" || (customary && context.subject === "unknown")) return "IN_AADHAAR";
  }
  return undefined;
}

function isSsn(number: DigitGroups): boolean {
  const area = number.value(0, 3);
  return area !== 0 && area !== 666 && area < 900 && number.value(3, 2) !== 0 && number.value(5, 4) !== 0;
}

/** The US taxpayer number for people who have no SSN. */
function isItin(number: DigitGroups): boolean {
  const group = number.value(3, 2);
  return number.digits[0] === 9 && ((group >= 50 && group <= 65) || (group >= 70 && group !== 89 && group !== 93));
}

function isCpf(digits: Uint8Array): boolean {
  if (mod11CheckDigit(digits, 9) % 10 !== digits[9] || mod11CheckDigit(digits, 10) % 10 !== digits[10]) return false;
  return digits.subarray(1, 11).some((digit) => digit !== digits[0]);
}

function startsWithYears(number: DigitGroups): boolean {
  return number.value(0, 2) === 20 && number.value(4, 2) === 20;
}

const DNI_LETTERS = "TRWAGMYFPDXBNJZSQVHLCKE";

/** The end of the check letter after a Spanish DNI or NIE of that value, or -1. */
export function dniLetterEnd(view: View, digitsEnd: number, value: number): number {
  const letter = view.at(digitsEnd) === HYPHEN ? digitsEnd + 1 : digitsEnd;
  return view.at(letter) === DNI_LETTERS.charCodeAt(value % 23) && !view.is(letter + 1, ALNUM) ? letter + 1 : -1;
}
