import { parse, stringify } from "lossless-json";

/** As `JSON.parse`, but an integer that a number would round, such as a seed, becomes a bigint. */
export function parseJson(text: string): unknown {
  // The exact parser is eight times slower, so it runs only where it matters.
  const value: unknown = JSON.parse(text);
  return holdsRounded(value) ? parseExactly(text) : value;
}

function holdsRounded(root: unknown): boolean {
  const pending = [root];
  while (pending.length > 0) {
    const value = pending.pop();
    if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) return true;
    if (typeof value === "object" && value !== null) for (const child of Object.values(value)) pending.push(child);
  }
  return false;
}

/** As `parseJson`, and it throws if an object gives one key two values. */
export function parseExactly(text: string): unknown {
  return parse(text, null, (digits) =>
    /^-?\d{16,400}$/.test(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits),
  );
}

export function stringifyJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    return stringify(value) as string;
  }
}
