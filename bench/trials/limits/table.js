import { readdirSync, readFileSync } from "node:fs";

const SIZES = { MiB: 2 ** 20, Mi: 2 ** 20, Ki: 2 ** 10 };
const DURATIONS = { s: 1000, seconds: 1000, minutes: 60_000, hour: 3_600_000, days: 86_400_000 };

const CASES = new URL("cases/", import.meta.url);

/**
 * A case quotes its `row` of the table, and from it the `limit` and the first item of `past`. `attempt(size)` says
 * what happened, which must match `within` up to the limit, and the second item of `past` beyond it.
 * `scale` gives a limit that the row derives from the quoted one, `upTo` the end of a range, and `far` how many
 * times the limit is far over it. In place of an attempt, `test` names the file and title of a test that tries it.
 */
export async function casesOf(area) {
  return (await import(new URL(area, CASES).href)).cases.map((each, index) => ({ ...each, area, index }));
}

export async function allCases() {
  return (await Promise.all(readdirSync(CASES).map(casesOf))).flat();
}

export function readRows(page = readFileSync("docs/limits.md", "utf8")) {
  const lines = page.split("## Sizes")[1].match(/^\|.*/gm);
  return lines.slice(2).map((line) => {
    const [, what, limit, past] = line.split(/(?<!\\)\|/).map((cell) => cell.trim());
    return { what, limit, past };
  });
}

/** Such as "32 MiB" or "2 minutes". A duration comes in milliseconds. */
export function amountOf(words) {
  const [, digits, unit] = /(\d[\d,.]*) ?(\w*)/.exec(words);
  const amount = Number(digits.replaceAll(",", "")) * (SIZES[unit] ?? DURATIONS[unit] ?? 1);
  return { amount, isDuration: unit in DURATIONS };
}

/** Where the table and the cases have parted. */
export function mismatches(rows, cases) {
  const quotes = (cell, words) => ` ${cell} `.replace(/[,;] /g, " ").includes(` ${words.replace(/[,;] /g, " ")} `);
  const uncovered = rows.filter(({ what }) => !cases.some(({ row }) => row === what));
  const strayed = cases.flatMap(({ row, limit, upTo = limit, past, test }) => {
    const stated = rows.find(({ what }) => what === row);
    if (stated === undefined) return `${row}: the table has no such row`;
    if (![limit, upTo].every((words) => quotes(stated.limit, words))) return `${row}: its limit is not "${limit}"`;
    if (test) return readFileSync(test[0], "utf8").includes(`"${test[1]}"`) ? [] : `${row}: no test "${test[1]}"`;
    return stated.past.includes(past[0]) ? [] : `${row}: its outcome is not "${past[0]}"`;
  });
  return [...uncovered.map(({ what }) => `${what}: no case and no test tries it`), ...strayed];
}
