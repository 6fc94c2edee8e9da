/** Escapes a restored value for the inside of a JSON string. */
export function encodeForJson(value: string): string {
  // A value that was masked inside JSON is stored with its escapes, and must not get them twice.
  return JSON.stringify(value)
    .slice(1, -1)
    .replace(/\\\\(u[\da-fA-F]{4}|\/)/g, "\\$1");
}

const PLACEHOLDER = String.raw`\[[A-Z][A-Z\d_]*_[\da-f]{10,}\]`;
const STRING_OR_MASKED_NUMBER = new RegExp(
  String.raw`"[^"\\]*(?:\\.[^"\\]*)*"|((?<![\w+.-])(?:[\w+.-]*${PLACEHOLDER})+[\w+.-]*)`,
  "gs",
);

/** Repairs JSON that masking broke, as when a placeholder took the place of a number. */
export function keepJsonValid(original: string, masked: string): string {
  if (masked === original || isJson(masked) || !isJson(original)) return masked;
  const quoted = masked.replace(STRING_OR_MASKED_NUMBER, (match, bare?: string) =>
    bare === undefined ? match : `"${bare}"`,
  );
  // A value that ran across the structure took part of it along.
  return isJson(quoted) ? quoted : JSON.stringify({ redacted: masked });
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
