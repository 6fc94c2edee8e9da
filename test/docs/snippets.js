import { readdirSync, readFileSync } from "node:fs";

export const files = [
  "README.md",
  ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];
export const pages = files.map((file) => readFileSync(file, "utf8"));

export const blocks = pages.flatMap((page, index) =>
  [...page.matchAll(/^ *```(\w*)\n(.*?)^ *```$/gms)].map(({ 1: language, 2: code, index: offset }) => ({
    language,
    code,
    place: `${files[index]}:${page.slice(0, offset).split("\n").length}`,
  })),
);

export const blocksIn = (...languages) => blocks.filter(({ language }) => languages.includes(language));

/** The code inside sentences and tables. */
export const spans = pages.flatMap((page, index) =>
  [...page.replace(/```.*?```/gs, "").matchAll(/`([^`\n]+)`/g)].map(([, code]) => ({
    code: code.replaceAll("\\|", "|"),
    place: files[index],
  })),
);

const bare = (text) => text.replace(/_[\da-f]{10}\]/g, "_]").replace(/["\s]/g, "");

/** Whether a result is what the manual shows. There, … is anything, and hashes, quotes and spaces may differ. */
export function looksLike(result, shown) {
  const parts = bare(shown)
    .split("…")
    .map((part) => part.replace(/[^\w]/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}$`).test(bare(result));
}
