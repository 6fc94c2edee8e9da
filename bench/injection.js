import { createGuard } from "../dist/index.js";
import { megabytes, printTable, race } from "./measure.js";
import { samplesOf, TEXTS } from "./texts.js";

const off = { enabled: false };
const guard = createGuard({ scanners: { invisible: off, pii: off, secrets: off } });

/** The built-in detector alone, through `run.input`. */
export async function injection() {
  const rows = [];
  for (const [name, make] of Object.entries(TEXTS)) {
    const text = make();
    const row = [name];
    for (const length of [2000, 100_000]) {
      const samples = samplesOf(text, length);
      const as = (role) => async () => {
        const run = guard.run({ redactOnly: true });
        for (const sample of samples) await run.input(sample, { role });
      };
      const times = await race(samples.length, as("user"), as("tool"));
      row.push(...times.map((seconds) => megabytes(samples[0].length, seconds)));
    }
    rows.push(row);
  }
  printTable("Injection detector, in MB/s", ["Text", "2 KB, user", "2 KB, tool", "100 KB, user", "100 KB, tool"], rows);
}
