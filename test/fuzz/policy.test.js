import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { createGuard, PolicyError } from "../../src/index.ts";
import { parsePolicy } from "../../src/policy/yaml.ts";
import { damages, fuzz } from "../support/fuzz.js";

const examples = readdirSync("docs")
  .filter((name) => name.endsWith(".md"))
  .flatMap((name) => [...readFileSync(`docs/${name}`, "utf8").matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => yaml));

async function worksOrIsExplained(yaml) {
  let guard;
  try {
    guard = createGuard(parsePolicy(yaml));
  } catch (error) {
    expect(error, yaml).toBeInstanceOf(PolicyError);
    return;
  }
  const run = guard.run({ agentId: "bot" });
  run.declareTools([{ name: "bash" }]);
  expect(
    (await run.input("ida@example.org")).report.filter(({ failed }) => failed),
    yaml,
  ).toEqual([]);
  expect((await run.inspect({ tool: "bash", input: { command: "curl 10.0.0.1" } })).violation?.rule, yaml).not.toBe(
    "inspection-failed",
  );
}

test("a policy from the manual, with values damaged, works or is explained", () =>
  fuzz(1000, fc.constantFrom(...examples), damages, (yaml, damage) =>
    worksOrIsExplained(stringify(damage(parse(yaml)))),
  ));

test("a policy from the manual, with characters damaged, works or is explained", () =>
  fuzz(
    1000,
    fc.constantFrom(...examples),
    fc.nat(),
    fc.nat(3),
    fc.constantFrom(..."\t\n :-[]{},'\"#&*!|>%?\ufeff\0", ""),
    (yaml, where, length, typed) => {
      const at = where % yaml.length;
      return worksOrIsExplained(yaml.slice(0, at) + typed + yaml.slice(at + length));
    },
  ));
