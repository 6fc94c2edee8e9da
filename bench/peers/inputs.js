import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { samplesOf } from "../texts.js";

const PLAIN_SENTENCE = /(?<=^|\. )[A-Z][a-z]*(?:,? [A-Za-z'-]+){5,}\.(?= |$)/g;
const SPACING = 400;

function filesIn(folder, ending) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(ending));
  return names.sort().map((name) => readFileSync(join(folder, name), "utf8"));
}

/** English that people wrote: the distinct plain sentences in the comments and manuals of dependencies. */
function writtenProse() {
  const files = [...filesIn("node_modules/@types", ".d.ts"), ...filesIn("node_modules", ".md")];
  const paragraphs = files.flatMap((file) => file.replace(/^[ */]+/gm, "").split(/\n\n+/));
  const sentences = paragraphs.flatMap((text) => text.replace(/\s+/g, " ").trim().match(PLAIN_SENTENCE) ?? []);
  return [...new Set(sentences)].map((text, index) => text + (index % 5 === 4 ? "\n\n" : " ")).join("");
}

function withCheckDigit(digits) {
  const doubled = (digit, index) => (index % 2 === 0 ? [0, 2, 4, 6, 8, 1, 3, 5, 7, 9][digit] : Number(digit));
  return digits + ((10 - ([...digits].map(doubled).reduce((sum, value) => sum + value) % 10)) % 10);
}

/** An email address, a phone number, a card or a key, in turn. Nearly all are distinct. */
function valueAt(index) {
  const bytes = [...createHash("sha256").update(String(index)).digest()];
  const draw = (alphabet, length) => bytes.slice(0, length).map((byte) => alphabet[byte % alphabet.length]);
  const digits = draw("0123456789", 14).join("");
  return [
    `${draw("aeioulmnrst", 7).join("")}@example.org`,
    `${[212, 312, 415, 617][bytes[20] % 4]}-${[555, 736, 868][bytes[21] % 3]}-${digits.slice(0, 4)}`,
    withCheckDigit(`4${digits}`).replace(/\d{4}(?!$)/g, "$& "),
    ["AK", "IA", ...draw("ABCDEFGHJKLMNPQRSTUVWXYZ234567", 16)].join(""),
  ][index % 4];
}

export const prose = writtenProse();
export const code = filesIn("node_modules/ajv/lib", ".ts").join("\n");

/** Samples with a value in each 400 characters, and at least one. */
export function withFindings(length) {
  let count = 0;
  const plant = (part) => {
    const value = ` ${valueAt(count++)} `;
    const cut = (part.length - value.length) >> 1;
    return part.slice(0, cut) + value + part.slice(cut + value.length);
  };
  const planted = (sample) => samplesOf(sample, SPACING).map(plant).join("");
  return samplesOf(prose, length).map((sample) => Buffer.from(planted(sample)).toString());
}

/** Sentences with one value each, of the first so many kinds. */
export function probes(kinds) {
  const indexes = Array.from({ length: 80 }, (_, index) => index).filter((index) => index % 4 < kinds);
  return indexes.map((index) => `Please use ${valueAt(index)} from now on.`);
}

export const plantedIn = (probe) => probe.slice("Please use ".length, -" from now on.".length);

/** Commands such as a coding agent runs, with no two alike. They are only ever inspected. */
export function commands() {
  const files = readdirSync("node_modules/ajv/lib", { recursive: true }).filter((name) => name.endsWith(".ts"));
  const words = [...new Set(code.match(/\b[a-z]+[A-Z]\w+/g))];
  return files.sort().flatMap((file, index) => {
    const [path, word] = [`lib/${file}`, words[index]];
    return [
      `cat ${path}`,
      `sed -n '${index + 1},${index + 40}p' ${path}`,
      `grep -rn "${word}" lib --include=*.ts | head -20`,
      `git diff HEAD~1 -- ${path}`,
      `git add ${path} && git commit -m 'Rename ${word}'`,
      `cd lib && npx vitest run ${file} 2>&1 | tail -40`,
      `find . -name '${word}*' -not -path './node_modules/*'`,
      `python3 - <<'EOF'\nprint(open('${path}').read().count('${word}'))\nEOF`,
    ];
  });
}
