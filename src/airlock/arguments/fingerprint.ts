import { hash } from "node:crypto";

const NATIVE_FROM = 1024;
/** Of a longer text only the length tells. Hashing it all would hold up other work. */
const MOST_HASHED = 4 * 1024 * 1024;

/** A quick 30-bit hash. It only tells a repeated call from a new one, so a rare collision does no harm. */
export function fingerprintText(text: string, seed: number): number {
  const short = text.length < NATIVE_FROM ? text : hash("sha1", text.slice(0, MOST_HASHED), "base64");
  let state = seed ^ text.length;
  for (let index = 0; index < short.length; index++) state = Math.imul(state ^ short.charCodeAt(index), 0x01000193);
  return mix(state, 0);
}

export function mix(one: number, other: number): number {
  const state = Math.imul(one ^ (one >>> 15), 0x2c1b3c6d) + other;
  return Math.imul(state ^ (state >>> 13), 0x297a2d39) >> 2;
}
