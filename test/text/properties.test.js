import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PII_DETECTORS } from "../../src/text/pii/index.ts";
import { LOOK_BEHIND } from "../../src/text/search/folded-text.ts";
import { SearchPlan } from "../../src/text/search/plan.ts";
import { BLOCK_LENGTH, SearchPool } from "../../src/text/search/search.ts";
import { foldLiteral, View } from "../../src/text/search/view.ts";
import { SECRET_DETECTORS } from "../../src/text/secrets/index.ts";
import { VENDOR_FORMATS } from "../../src/text/secrets/vendors/index.ts";
import { linkDetector } from "../../src/text/vault/link-detector.ts";
import { guard, guardWith, streamed } from "../support/guard.js";
import { fill } from "../support/random.js";
import { FRAGMENTS, PERSONAL_DATA, SECRET_FRAGMENTS, SECRETS } from "../support/samples.js";

const settings = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 1500) };
const VENDOR_KEYS = VENDOR_FORMATS.flatMap(({ match }) => match.map((example) => fill(example)));

const oneOf = (values) => fc.nat(values.length - 1).map((index) => values[index]);
const textOf = (...lists) =>
  fc
    .array(fc.oneof(...[FRAGMENTS, FRAGMENTS, FRAGMENTS, ...lists].map(oneOf)), { maxLength: 30, size: "max" })
    .map((parts) => parts.join(""));
const anyText = textOf(PERSONAL_DATA, SECRETS, SECRET_FRAGMENTS, VENDOR_KEYS);
const chunkSizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 6 }), fc.integer({ min: 1, max: 200 })), {
  minLength: 1,
});

function cut(text, sizes) {
  const chunks = [];
  for (let start = 0; start < text.length; start += chunks.at(-1).length) {
    chunks.push(text.slice(start, start + sizes[chunks.length % sizes.length]));
  }
  return chunks;
}

describe("the fast path finds exactly what a plain scan finds", () => {
  const detectors = [...SECRET_DETECTORS, ...PII_DETECTORS, linkDetector];
  const pool = new SearchPool(new SearchPlan(detectors.map((detector, index) => [detector, index])));
  const distinct = (spans) =>
    [...new Set(spans.map(({ owner, type, start, end }) => `${owner} ${type} ${start} ${end}`))].sort();

  /** No filter, no blocks and no bulk copy: each detector in turn, at every position. */
  function plainScan(text) {
    const view = new View();
    for (const unit of text.split("")) view.append(unit, false);
    view.append("", true);
    const spans = [];
    for (const [owner, detector] of detectors.entries()) {
      let next;
      const matches = {
        add: (start, end, type) =>
          spans.push({ owner, type, start: view.offsets.startOf(start), end: view.offsets.endOf(end - 1) }),
        continueWith: (check) => {
          next = check;
        },
      };
      for (let position = LOOK_BEHIND; position < view.length; ) {
        const check = next ?? detector.check;
        next = undefined;
        position = check(view, position, matches);
      }
    }
    return spans;
  }

  test("in short texts", () => {
    const property = fc.property(anyText, (text) => {
      expect(distinct(pool.findAll(text))).toEqual(distinct(plainScan(text)));
    });
    fc.assert(property, settings);
  });

  test("across the edge of a block", () => {
    const property = fc.property(anyText, fc.nat(300), (text, before) => {
      const long = `${"Lorem ipsum. ".repeat(3000).slice(0, BLOCK_LENGTH - before)}${text}`;
      expect(distinct(pool.findAll(long))).toEqual(distinct(plainScan(long)));
    });
    fc.assert(property, { ...settings, numRuns: Math.ceil(settings.numRuns / 15) });
  });
});

describe("any chunking equals the whole text", () => {
  const everything = guardWith({
    extends: "strict",
    scanners: {
      regex: {
        direction: "both",
        patterns: [{ label: "CODE", pattern: String.raw`\b(?:a1|ff)[\w.]*|^1+$|word.{0,20}is` }],
      },
      banSubstrings: { values: ["the word", "世界"], action: "redact" },
    },
  });

  describe.each([
    ["by default", guard],
    ["with every scanner", everything],
  ])("%s", (_, using) => {
    test("on input", async () => {
      const property = fc.asyncProperty(anyText, chunkSizes, async (text, sizes) => {
        const stream = using.run().inputStream();
        const joined = await streamed(stream, cut(text, sizes));
        expect({ text: joined, ...stream.result }).toEqual(await using.run().input(text));
      });
      await fc.assert(property, settings);
    });

    test("on output", async () => {
      const property = fc.asyncProperty(anyText, anyText, chunkSizes, async (prompt, more, sizes) => {
        const [one, other] = [using.run(), using.run()];
        const reply = `${(await one.input(prompt, { role: "tool" })).text}${more}`;
        await other.input(prompt, { role: "tool" });
        const stream = one.outputStream();
        const released = cut(reply, sizes).map((chunk) => stream.push(chunk));
        const joined = released.join("") + (await stream.end());
        expect({ text: joined, ...stream.result }).toEqual(await other.output(reply));
        if (joined.isWellFormed()) expect(released.filter((piece) => !piece.isWellFormed())).toEqual([]);
      });
      await fc.assert(property, settings);
    });
  });
});

test("JSON stays valid, whole or streamed", async () => {
  const document = fc.record({
    password: fc.oneof(anyText, fc.nat()),
    card: fc.constant(4242424242424242),
    items: fc.array(anyText, { maxLength: 2 }),
  });
  const property = fc.asyncProperty(document, chunkSizes, async (value, sizes) => {
    const strict = guardWith("strict");
    const joined = await streamed(strict.run().outputStream({ format: "json" }), cut(JSON.stringify(value), sizes));
    expect(Object.keys(JSON.parse(joined))).toHaveLength(3);
    expect(joined).toBe((await strict.run().output(JSON.stringify(value), { format: "json" })).text);
  });
  await fc.assert(property, { ...settings, numRuns: Math.ceil(settings.numRuns / 5) });
});

test("redact then restore is the identity for personal data", async () => {
  const personal = guardWith({ scanners: { secrets: { enabled: false } } });
  // Debris that a renderer could take for a link is not restored, on purpose. Real links are.
  const prose = textOf(PERSONAL_DATA, PERSONAL_DATA).filter(
    (text) => !/\/\/|www\.|src=|\]\(|\(mailto:|\.[a-z]+[/?]/i.test(foldLiteral(text).bytes),
  );
  const link = fc
    .tuple(
      fc.constantFrom(
        "https://crm.example/?to=#",
        "[me](mailto:#)",
        "![me](https://a.example/#/b.png)",
        "a.example/#.",
      ),
      oneOf(["ida@example.org", "415-555-0132"]),
    )
    .map(([template, value]) => template.replace("#", value));
  const role = fc.constantFrom("user", "tool");
  const property = fc.asyncProperty(
    fc.array(fc.oneof(prose, prose, link)).map((parts) => parts.join("\n")),
    role,
    async (text, role) => {
      const run = personal.run();
      const redacted = await run.input(text, { role });
      expect(redacted.text.match(/\[[A-Z_]+_[\da-f]{10}\]/g)?.length ?? 0).toBeGreaterThanOrEqual(
        redacted.findings.filter(({ kind }) => kind === "pii").length,
      );
      expect((await run.output(redacted.text)).text).toBe(text);
    },
  );
  await fc.assert(property, settings);
});
