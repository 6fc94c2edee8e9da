import fc from "fast-check";
import { expect, test } from "vitest";
import { JsonGauge } from "../../src/gateway/http/json-gauge.ts";
import { openGateway } from "../gateway/support/rig.js";
import { fuzz } from "../support/fuzz.js";

const awkwardText = fc.string({ unit: fc.constantFrom(...'\\"[]{},é') });

test("only real brackets count toward the depth, however the body is cut", () =>
  fuzz(
    2000,
    fc.array(awkwardText),
    fc.integer({ min: 1, max: 9 }),
    fc.constantFrom(128, 129),
    async (texts, size, depth) => {
      const body = Buffer.from(JSON.stringify([...texts, "#"]).replace('"#"', "[".repeat(depth) + "]".repeat(depth)));
      const gauge = new JsonGauge();
      let problem;
      for (let start = 0; start < body.length; start += size)
        problem ??= gauge.push(body.subarray(start, start + size));
      expect(problem !== undefined).toBe(depth > 128);
    },
  ));

test("a request with too many values is refused, and one just under the limit is not", async () => {
  const { post, model } = await openGateway();
  const withValues = (count) =>
    post("/v1/chat/completions", { model: "mock", messages: [], extra: Array(count).fill(10) });
  const refused = await withValues(100_000);
  expect([refused.status, (await refused.json()).error.message]).toEqual([
    400,
    expect.stringContaining("more than 100000 values"),
  ]);
  expect(model.log).toEqual([]);
  expect((await withValues(99_990)).status).toBe(200);
});

test("a large request reaches the model with the bytes that one pass would give", async () => {
  const { post, model } = await openGateway();
  const content = `a${'😀 "é" \\ fine\n😀😀'.repeat(150_000)}`;
  const body = { model: "mock", messages: [{ role: "user", content }], extra: [1.5, null, {}, [], true] };
  expect((await post("/v1/chat/completions", body)).status).toBe(200);
  expect(model.log[0].body === JSON.stringify(body)).toBe(true);
});
