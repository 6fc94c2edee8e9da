import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { allCases, mismatches, readRows } from "../../bench/trials/limits/table.js";
import { blocks, files, pages } from "./snippets.js";

test("every block of code is in a language that is checked", () => {
  // Python is run by the client's own tests.
  const checked = ["ts", "js", "sh", "console", "yaml", "json", "text", "python"];
  expect(blocks.filter(({ language }) => !checked.includes(language))).toEqual([]);
  expect(pages.join("\n").match(/^ *(?:```|~~~)/gm)).toHaveLength(2 * blocks.length);
});

test("every row of the table of sizes is tried, as it is written", async () => {
  const [rows, cases] = [readRows(), await allCases()];
  expect(mismatches(rows, cases)).toEqual([]);
  const [first, ...rest] = rows;
  const changed = [{ ...first, limit: "7" }, ...rest, { what: "New", limit: "1", past: "400" }];
  expect(mismatches(changed, cases)).toEqual([
    expect.stringMatching(/^New: no case/),
    expect.stringMatching(/its limit is not/),
  ]);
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
