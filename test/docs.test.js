import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parsePolicy } from "../src/policy/yaml.ts";

const files = ["README.md", ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []))];
const pages = files.map((file) => readFileSync(file, "utf8"));
const snippets = (language) =>
  pages.flatMap((page) =>
    [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, code]) => code),
  );

test("the TypeScript examples compile against the built package, and run", () => {
  // Inside the package, so that "sallyport" resolves through its exports.
  const folder = "test/.snippets";
  mkdirSync(folder, { recursive: true });
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const sources = snippets("ts")
    .filter((code) => code.includes("import "))
    .map((code, index) => {
      writeFileSync(`${folder}/${index}.ts`, code);
      return `${folder}/${index}.ts`;
    });
  expect(sources.length).toBeGreaterThan(3);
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
  execFileSync("node_modules/.bin/tsc", [...options, ...sources], { encoding: "utf8" });
  for (const file of sources) execFileSync(process.execPath, [file.replace(/ts$/, "js")]);
});

test("the policy examples load", () => {
  expect(snippets("yaml").map((yaml) => parsePolicy(yaml).mode)).toContain("enforce");
});

test("every link between the pages leads to a file, and to a heading in it", () => {
  const anchorsOf = (file) =>
    [...readFileSync(file, "utf8").matchAll(/^#+ (.+)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = files.flatMap((file, index) =>
    [...pages[index].replace(/```.*?```|`[^`\n]*`/gs, "").matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(
      ([link, path, anchor]) => {
        const target = path === "" ? file : join(dirname(file), path);
        return existsSync(target) && (anchor === "" || anchorsOf(target).includes(anchor)) ? [] : `${file}: ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
});
