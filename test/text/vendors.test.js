import { describe, expect, test } from "vitest";
import { VENDOR_FORMATS } from "../../src/text/secrets/vendors/index.ts";
import { found } from "../support/guard.js";
import { fill, seeded } from "../support/random.js";

test("there are over 200 formats with a marker, each with a source and both kinds of example", () => {
  expect(VENDOR_FORMATS.filter(({ keywords }) => keywords === undefined).length).toBeGreaterThan(200);
  expect(new Set(VENDOR_FORMATS.map(({ type }) => type)).size).toBe(VENDOR_FORMATS.length);
  expect(VENDOR_FORMATS.filter(({ source, match, ignore }) => !source || !match.length || !ignore.length)).toEqual([]);
});

describe.each(VENDOR_FORMATS)("$type", ({ type, match, ignore }) => {
  test("is masked whole in its examples, and not seen in its look-alikes", () => {
    const random = seeded(7);
    for (const example of match) {
      const parts = example
        .split(/(\{(?:uuid|\w+:\d+)\})/)
        .map((part, index) => (index % 2 ? fill(part, random) : part));
      const findings = found(parts.join(""));
      const key = findings.find((finding) => finding[0] === type)?.[1];
      expect(key, `${example} gave ${findings.map(([other]) => other)}`).toBeDefined();
      const longest = parts.filter((_, index) => index % 2).sort((a, b) => b.length - a.length)[0];
      expect(key).toContain(longest);
    }
    for (const example of ignore)
      expect(
        found(fill(example, random)).map(([other]) => other),
        example,
      ).not.toContain(type);
  });
});
