import { parse, stringify } from "lossless-json";

const MAY_HOLD_BIG_INTEGER = /[:,[]\s{0,40}-?\d{16}/;

/** As `JSON.parse`, but an integer that a number would round, such as a seed, becomes a bigint. */
export function parseJson(text: string): unknown {
  // The exact parser is eight times slower, so it runs only where it may matter.
  return MAY_HOLD_BIG_INTEGER.test(text) ? parseExactly(text) : JSON.parse(text);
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
