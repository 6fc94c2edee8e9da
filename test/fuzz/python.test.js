import fc from "fast-check";
import { expect, test } from "vitest";
import { inspector } from "../support/airlock.js";
import { fuzz } from "../support/fuzz.js";

const piece = fc.constantFrom(
  ..."os|sys|shutil|subprocess|requests|pathlib|Path|system|rmtree|run|get|unlink|eval|open|socket|getattr|vars|m|f".split(
    "|",
  ),
  ..."import |from | as |*|.|.|.|(|)|()|[|]|, | = |\n|\n|'/'|'sys' + 'tem'|'localhost'|.__dict__".split("|"),
);

test("Python that is not parsed, for naming no effect, would have passed if it had been", () => {
  const inspect = inspector();
  return fuzz(5000, fc.array(piece, { minLength: 3, maxLength: 14, size: "max" }), async (pieces) => {
    const code = pieces.join("");
    const [quick, parsed] = [await inspect("python", { code }), await inspect("python", { code: `# é\n${code}` })];
    expect(quick.violation?.rule, code).toBe(parsed.violation?.rule);
  });
});
