import { expect, test } from "vitest";
import { chatCompletions } from "../../src/index.ts";
import { guard, shortened } from "../support/guard.js";
import { githubToken } from "../support/samples.js";

async function deltasFor(delta) {
  const deltas = [];
  for await (const { choices } of chatCompletions().guardStream(guard.run(), [{ choices: [{ index: 0, delta }] }], {
    messages: [],
  })) {
    deltas.push(...choices.map((choice) => choice.delta));
  }
  return deltas;
}

test("a string beside the text of a streamed part is guarded too", async () => {
  const [{ content }] = await deltasFor({ content: [{ type: "text", text: "See. ", title: `key ${githubToken}` }] });
  expect(shortened(content[0].title)).toBe("key [SECRET]");
});

test("streamed sound passes as it is", async () => {
  const audio = { id: "audio_1", data: githubToken };
  expect(await deltasFor({ audio })).toEqual([{ audio }]);
});
