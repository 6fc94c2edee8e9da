/** A seeded source of whole numbers below a bound. */
export function seeded(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

const DIGITS = "0123456789";
const LOWER = "abcdefghijklmnopqrstuvwxyz";
const UPPER = LOWER.toUpperCase();
const ALNUM = DIGITS + UPPER + LOWER;
const CHARACTERS = {
  digit: DIGITS,
  hex: `${DIGITS}abcdef`,
  letters: UPPER + LOWER,
  lower: DIGITS + LOWER,
  upper: DIGITS + UPPER,
  alnum: ALNUM,
  word: `${ALNUM}_`,
  base32: `234567${UPPER}`,
  base58: ALNUM.replace(/[0OIl]/g, ""),
  base64: `${ALNUM}+/`,
  base64url: `${ALNUM}_-`,
  dotted: `${ALNUM}_.-`,
  token: `${ALNUM}_.+/=~-`,
};
const UUID_TEMPLATE = "{hex:8}-{hex:4}-{hex:4}-{hex:4}-{hex:12}";

/** Fills a template such as `ghp_{alnum:36}`, so that no test holds a key. */
export function fill(template, random = seeded(template.length)) {
  return template.replaceAll("{uuid}", UUID_TEMPLATE).replace(/\{(\w+):(\d+)\}/g, (part, name, length) => {
    const alphabet = CHARACTERS[name];
    if (alphabet === undefined) return part;
    // Keys do not end in a full stop, which could not be told from the sentence's.
    const pick = (index) => {
      const char = alphabet[random(alphabet.length)];
      return char === "." && index === length - 1 ? pick(index) : char;
    };
    return Array.from({ length }, (_, index) => pick(index)).join("");
  });
}
