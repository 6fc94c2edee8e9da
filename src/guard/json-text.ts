const MASKED_PART_OF_NUMBER = /(?<=[:,[]\s{0,40})([\d.+-]{0,40})"(\[[A-Z]\w*\])"([\d.eE+-]{0,40})/g;
const BESIDE_DIGITS = /"(?<=[\d.+-]")\[[A-Z]|\]"[\d.eE+-]/;
/** A longer text may hold so many values that parsing it would hold up all else. */
const LONGEST_PARSED = 1024 * 1024;

/** Repairs the rare JSON that masking broke, as when a value was only part of a number. */
export function keepJsonValid(original: string, masked: string): string {
  if (masked === original) return masked;
  const repair = () => masked.replace(MASKED_PART_OF_NUMBER, '"$1$2$3"');
  if (masked.length > LONGEST_PARSED) return BESIDE_DIGITS.test(masked) ? repair() : masked;
  if (isJson(masked) || !isJson(original)) return masked;
  const repaired = repair();
  return isJson(repaired) ? repaired : JSON.stringify({ redacted: masked });
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
