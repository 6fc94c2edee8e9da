import { createHash } from "node:crypto";
import type { Step } from "../../protocols/conversation.ts";
import { inTurns, LONG_TEXT, rangesOf } from "../../text/scanners/slices.ts";

/** A reply this long is not given to two conversations by chance, so it marks one whose start was cut off. */
const DISTINCT_LENGTH = 200;
const DISTINCT_ID_LENGTH = 16;

export type Turn = Pick<Step, "role" | "said" | "itemIds"> & {
  readonly calls?: readonly { readonly id: string | undefined }[];
};

/**
 * For each of the model's turns: a hash of the history up to it, and what is distinct in the turn itself.
 * System prompts, white space and the wire format are left out, since clients change those between turns.
 */
export async function fingerprints(history: readonly Turn[]): Promise<string[][]> {
  const found: string[][] = [];
  await inTurns(fingerprintSteps(history), (names) => names && found.push(names));
  return found;
}

/** Yields nothing after each slice of text. What it hashes of a turn is the JSON of its role, text and ids. */
function* fingerprintSteps(history: readonly Turn[]): Generator<string[] | undefined> {
  const spoken = history.filter(({ role, said }) => role !== "system" && said !== undefined);
  const hash = createHash("sha256");
  let [opening, ids, items]: [string, string[], string[]] = ["", [], []];
  for (const [index, { role, said = "", calls = [], itemIds = [] }] of spoken.entries()) {
    if (spoken[index - 1]?.role !== role) hash.update(`["${role}","`);
    for (const { start, end } of rangesOf(said)) {
      const text = said.slice(start, end).replace(/\s+/g, "");
      hash.update(JSON.stringify(text).slice(1, -1));
      opening += text.slice(0, LONG_TEXT - opening.length);
      yield undefined;
    }
    for (const { id } of calls) ids.push(id ?? "");
    for (const id of itemIds) items.push(id);
    if (spoken[index + 1]?.role === role) continue;
    hash.update(`",${JSON.stringify(ids)}]`);
    if (role === "assistant") {
      const distinct = [
        ...[...ids, ...items].filter((id) => id.length >= DISTINCT_ID_LENGTH),
        ...(opening.length >= DISTINCT_LENGTH ? [opening] : []),
      ];
      yield [`history ${hash.copy().digest("hex")}`, ...distinct.map((part) => `reply ${part}`)];
    }
    [opening, ids, items] = ["", [], []];
  }
}
