import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const LOWEST_FIRST = [
  "core",
  "text",
  "routing",
  "airlock",
  "flow",
  "policy",
  "guard",
  "protocols",
  "plugins",
  "stores",
  "audit",
  "telemetry",
  "adapters",
  "gateway",
  "cli",
];

// The linter enforces the direction of imports. This keeps a new folder from going unchecked.
test("every folder of the source is barred from importing those above it", () => {
  const folders = readdirSync("src", { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(folders.filter(({ name }) => !LOWEST_FIRST.includes(name))).toEqual([]);
  const { overrides } = JSON.parse(readFileSync("biome.json", "utf8"));
  for (const [index, layer] of LOWEST_FIRST.slice(0, -1).entries()) {
    const { linter } = overrides.find(({ includes }) => includes.includes(`src/${layer}/**`));
    const barred = linter.rules.style.noRestrictedImports.options.patterns[0].group;
    expect(barred).toEqual(LOWEST_FIRST.slice(index + 1).map((above) => `**/${above}/**`));
  }
});
