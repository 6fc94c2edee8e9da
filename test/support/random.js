import { ALPHABETS, UUID_TEMPLATE } from "../../src/text/secrets/vendors/template.ts";

/** A seeded source of whole numbers below a bound. */
export function seeded(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

const CHARACTERS = Object.fromEntries(
  Object.entries(ALPHABETS).map(([name, members]) => [
    name,
    String.fromCharCode(...members.keys()).replace(/./gs, (char, code) => (members[code] ? char : "")),
  ]),
);
CHARACTERS.hex = "0123456789abcdef";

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
