import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { parsePolicy } from "../src/policy/yaml.ts";

const pages = ["README.md", ...readdirSync("docs").map((name) => `docs/${name}`)].map((file) =>
  readFileSync(file, "utf8"),
);
const snippets = (language) =>
  pages.flatMap((page) =>
    [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, code]) => code),
  );

test("the TypeScript examples compile against the built package, and run", () => {
  // Inside the package, so that "sallyport" resolves through its exports.
  const folder = "test/.snippets";
  mkdirSync(folder, { recursive: true });
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const files = snippets("ts")
    .filter((code) => code.includes("import "))
    .map((code, index) => {
      writeFileSync(`${folder}/${index}.ts`, code);
      return `${folder}/${index}.ts`;
    });
  expect(files.length).toBeGreaterThan(3);
  const options = [
    "--ignoreConfig",
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2023",
    "--types",
    "node",
    "--rootDir",
    folder,
    "--outDir",
    folder,
  ];
  execFileSync("node_modules/.bin/tsc", [...options, ...files], { encoding: "utf8" });
  for (const file of files) execFileSync(process.execPath, [file.replace(/ts$/, "js")]);
});

test("the policy examples load", () => {
  expect(snippets("yaml").map((yaml) => parsePolicy(yaml).mode)).toContain("enforce");
});
