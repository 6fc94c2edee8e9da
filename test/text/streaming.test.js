import { expect, test } from "vitest";
import { chunked, guard, guardWith, shortened, streamed } from "../support/guard.js";
import { fill } from "../support/random.js";
import { githubToken, pem } from "../support/samples.js";

const strict = guardWith("strict");

/** The most characters that were ever held back. */
function longestLag(stream, text) {
  let held = 0;
  let longest = 0;
  for (const chunk of chunked(text, 3)) {
    held += chunk.length - stream.push(chunk).length;
    longest = Math.max(longest, held);
  }
  return longest;
}

test("every cut gives the whole-text result, and releases no part of a value early", async () => {
  const reply = `Mail omar@example.org, call +44 20 7946 0958 or use ${githubToken} now.`;
  const { text: whole } = await strict.run().output(reply);
  expect(shortened(whole)).toBe("Mail [EMAIL], call [PHONE] or use [SECRET] now.");
  for (let cut = 0; cut <= reply.length; cut++) {
    const stream = strict.run().outputStream();
    const first = stream.push(reply.slice(0, cut));
    expect(first + (await streamed(stream, [reply.slice(cut)]))).toBe(whole);
  }
});

test("safe text leaves at once, and nothing is lost at the end", async () => {
  const stream = guard.run().outputStream();
  expect(stream.push("Good morning. ")).toBe("Good morning. ");
  expect(stream.push("Now, see [EM")).toBe("Now, see ");
  expect(await stream.end()).toBe("[EM");
  expect(() => stream.push("more")).toThrow(/ended/);
});

test.each([
  ["prose", "The committee met on Tuesday and went through the plans for the harbour. ".repeat(20), 24],
  ["Chinese", "我们今天讨论了这个问题并且决定继续研究".repeat(50), 20],
  ["base64", fill("{base64:5000}"), 340],
])("%s flows", (_, text, mostHeld) => {
  expect(longestLag(strict.run().outputStream(), text)).toBeLessThanOrEqual(mostHeld);
});

test("a key with no end is held only up to a cap", () => {
  const stream = guard.run().outputStream();
  const chunks = chunked(`${pem().split("\n")[0]}\n${fill("{base64:64}\n".repeat(1000))}`, 7);
  expect(shortened(chunks.map((chunk) => stream.push(chunk)).join(""))).toMatch(/^(\[SECRET\]){2,3}$/);
});

test("a banned phrase holds back only its own length, and no part of it leaves", async () => {
  const stream = guardWith({ scanners: { banSubstrings: { values: ["launch the falcon"] } } })
    .run()
    .outputStream();
  expect(stream.push("We launch the ")).toBe("We ");
  expect(stream.push("boat, then launch the fal")).toBe("launch the boat, then ");
  expect(stream.push("con today ")).toBe("");
  expect(stream.blocked).toBe(true);
  await expect(stream.end()).rejects.toMatchObject({ code: "BLOCKED" });
});

test("a pattern holds back only what could still match it", async () => {
  const patterns = [{ label: "TICKET", pattern: String.raw`case \d+ of \d+` }];
  const stream = guardWith({ scanners: { regex: { patterns, direction: "both" } } })
    .run()
    .outputStream();
  expect(stream.push("In this case it is case 3 ")).toBe("In this case it is ");
  expect(shortened(stream.push("of 12, yes, "))).toBe("[TICKET], yes, ");
});

test("a scanner that needs the whole reply has it buffered", async () => {
  const seen = [];
  const stream = guardWith({}, { scanners: [{ id: "whole", scan: async (text) => void seen.push(text) }] })
    .run()
    .outputStream();
  expect([stream.push("One. "), stream.push("Two. "), await stream.end()]).toEqual(["", "", "One. Two. "]);
  expect(seen).toEqual(["One. Two. "]);
});

test("a scanner that can stream does", async () => {
  const shout = (text) => ({ text: text.toUpperCase() });
  const stream = guardWith({}, { scanners: [{ id: "shout", scan: shout, stream: () => shout }] })
    .run()
    .outputStream();
  expect(stream.push("Hi there. ")).toBe("HI THERE. ");
});
