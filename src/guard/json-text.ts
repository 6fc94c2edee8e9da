const MASKED_PART_OF_NUMBER = /(?<=[:,[]\s{0,40})([\d.+-]{0,40})"(\[[A-Z]\w*\])"([\d.eE+-]{0,40})/g;

/** Repairs the rare JSON that masking broke, as when a value was only part of a number. */
export function keepJsonValid(original: string, masked: string): string {
  if (masked === original || isJson(masked) || !isJson(original)) return masked;
  const repaired = masked.replace(MASKED_PART_OF_NUMBER, '"$1$2$3"');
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
