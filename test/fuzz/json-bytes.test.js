import fc from "fast-check";
import { expect, test } from "vitest";
import { stringifyJson } from "../../src/core/json.ts";
import { jsonBytes } from "../../src/gateway/http/json-bytes.ts";
import { fuzz } from "../support/fuzz.js";

const unit = fc.constantFrom(...'ab "\\\n\t\0\x1f!#[]\x7f\xa2\xdc€😀', "\ud83d");
const text = fc
  .tuple(fc.string({ unit, maxLength: 12 }), fc.constantFrom(0, 1, 255, 256, 1001, 32_769, 70_000))
  .map(([piece, length]) => piece.repeat(Math.ceil(length / (piece.length || 1))));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, text, fc.constantFrom(null, true, 1.5, -(2n ** 70n))),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(fc.string({ unit }), tie("value"), { maxKeys: 4, noNullPrototype: true }),
  ),
}));

test("the bytes of a request are those of its JSON", async () => {
  await fuzz(300, value, async (body) => {
    expect((await jsonBytes({ body })).equals(Buffer.from(stringifyJson({ body })))).toBe(true);
  });
});

test("large requests that are written at the same time stay apart", async () => {
  const bodies = ["north\n", "\0", "süd 😀"].map((piece) => ({ content: piece.repeat(700_000) }));
  const written = await Promise.all(bodies.map(jsonBytes));
  expect(written.map((bytes, index) => String(bytes) === JSON.stringify(bodies[index]))).toEqual([true, true, true]);
});
