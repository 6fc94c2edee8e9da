import fc from "fast-check";
import { expect, test } from "vitest";
import { splitLines } from "../../src/adapters/lines.ts";

test("lines are the same wherever the chunks are cut, and a long one spoils no other", async () => {
  const chunks = fc.array(fc.string({ unit: fc.constantFrom("a", "b", "c", "\n") }));
  await fc.assert(
    fc.asyncProperty(chunks, async (texts) => {
      const lines = [];
      for await (const some of splitLines(
        texts.map((text) => Buffer.from(text)),
        4,
      ))
        lines.push(...some);
      const expected = texts
        .join("")
        .split("\n")
        .map((line) => (line.length > 4 ? undefined : line));
      expect(lines.map((line) => line?.toString())).toEqual(expected);
    }),
  );
});
