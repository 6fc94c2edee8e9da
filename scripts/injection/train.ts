// Trains the built-in injection detector, or with --validate scores it on rows that it never saw.
// Usage: npm run train -- FOLDER [--validate groups|sources] [--misses]
import { hash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { Model } from "../../src/text/injection/model.ts";
import { PassageSearch } from "../../src/text/injection/windows.ts";
import { Corpus, type Example, type Row, readRows } from "./corpus.ts";
import { fit } from "./fit.ts";
import { redacted } from "./sentences.ts";

type Labelled = Pick<Row, "source" | "group">;

const FOLDS = 5;
/** Which rows are left out together. The examples written for this project are never left out. */
const SPLITS: Readonly<Record<string, (row: Labelled) => string>> = {
  groups: ({ group }) => String(hash("sha256", group, "buffer").readUInt32LE() % FOLDS),
  sources: ({ source }) => source.split("/")[0]!,
};

function fitBoth(examples: readonly Example[]) {
  const fitFor = (wanted: string) => fit(examples.filter(({ channel }) => channel === wanted));
  return { user: fitFor("user"), tool: fitFor("tool") };
}

async function validate(rows: Row[], examples: Example[], foldOf: (row: Labelled) => string, misses: boolean) {
  const tallies = new Map<string, { right: number; total: number }>();
  for (const fold of new Set(rows.map(foldOf))) {
    const packed = fitBoth(examples.filter((example) => example.source === "own" || foldOf(example) !== fold));
    const models = { user: new Model(packed.user), tool: new Model(packed.tool) };
    for (const { source, label, channel, text, attack } of rows.filter((row) => foldOf(row) === fold)) {
      const masked = await redacted(text);
      const [passage] = new PassageSearch({ channel, model: models[channel], threshold: 0 }).push(masked, true);
      const right = (passage !== undefined) === (label === "injection");
      if (misses && !right) {
        const shown = passage === undefined ? (attack ?? text) : masked.slice(passage.start, passage.end);
        console.log(label, source, passage?.risk ?? "", JSON.stringify(shown.slice(0, 200)));
      }
      for (const name of [`${label}: all`, `${label}: ${source}`]) {
        const { right: before, total } = tallies.get(name) ?? { right: 0, total: 0 };
        tallies.set(name, { right: before + Number(right), total: total + 1 });
      }
    }
  }
  for (const [name, { right, total }] of [...tallies].sort(([one], [other]) => one.localeCompare(other))) {
    console.log(`${name.padEnd(46)}${((100 * right) / total).toFixed(1).padStart(6)}% right of ${total}`);
  }
}

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { validate: { type: "string" }, misses: { type: "boolean", default: false } },
});
const [folder] = positionals;
const split = values.validate === undefined ? undefined : SPLITS[values.validate];
if (folder === undefined || (values.validate !== undefined && split === undefined)) {
  console.error("Name the folder that holds injection.jsonl and commands.jsonl. --validate takes groups or sources.");
  process.exit(2);
}
const rows = readRows(folder, "injection");
const corpus = new Corpus();
await corpus.addTemplates();
await corpus.addRows(rows);
await corpus.addCommands(readRows(folder, "commands"));
await corpus.addChanceMeetings();
if (split !== undefined) await validate(rows, corpus.examples, split, values.misses);
else {
  const file = new URL("../../src/text/injection/weights.json", import.meta.url);
  writeFileSync(file, `${JSON.stringify(fitBoth(corpus.examples), null, 2)}\n`);
}
