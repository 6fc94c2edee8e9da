type Digits = Uint8Array;
const VERHOEFF_STEP = [1, 5, 7, 6, 2, 8, 3, 0, 9, 4];

export function passesLuhn(digits: Digits, count: number): boolean {
  let sum = 0;
  for (let index = 0; index < count; index++) {
    const digit = digits[count - 1 - index]!;
    sum += index % 2 === 0 ? digit : digit < 5 ? 2 * digit : 2 * digit - 9;
  }
  return sum > 0 && sum % 10 === 0;
}

/** The check digit that follows `count` digits weighted downward to 2, modulo 11. It can be 10. */
export function mod11CheckDigit(digits: Digits, count: number): number {
  let sum = 0;
  for (let index = 0; index < count; index++) sum += digits[index]! * (count + 1 - index);
  return (11 - (sum % 11)) % 11;
}

export function passesVerhoeff(digits: Digits, count: number): boolean {
  let product = 0;
  for (let index = 0; index < count; index++) {
    let digit = digits[count - 1 - index]!;
    for (let step = 0; step < index % 8; step++) digit = VERHOEFF_STEP[digit]!;
    // Multiplication in the symmetries of a pentagon: 0 to 4 rotate, and 5 to 9 reflect.
    const rotation = (product < 5 ? product + digit : product - digit + 10) % 5;
    product = product < 5 === digit < 5 ? rotation : rotation + 5;
  }
  return product === 0;
}
