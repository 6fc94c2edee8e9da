import { existsSync } from "node:fs";
import { createGuard } from "../dist/index.js";
import { loadPlugins } from "../dist/plugins.js";
import { EXAMPLE_GUARD, fixture, RUNTIME } from "../test/plugins/fixtures.js";
import { median, printTable } from "./measure.js";
import { samplesOf, TEXTS } from "./texts.js";

const SCANNERS = {
  "The example WebAssembly guard": { wasm: [{ id: "markings", file: EXAMPLE_GUARD }] },
  "Names, with DistilBERT": { names: { model: fixture("names") } },
};

export async function plugins() {
  if (![RUNTIME, EXAMPLE_GUARD].every(existsSync)) return console.log("\nPlugins are timed after: npm run test:setup");
  const samples = samplesOf(TEXTS.prose(), 2000).slice(0, 40);
  const rows = [];
  for (const [name, scanners] of Object.entries(SCANNERS)) {
    const guard = createGuard({ scanners }, { plugins: await loadPlugins({ scanners }) });
    const timeEach = async () => {
      const times = [];
      for (const sample of samples) {
        const start = performance.now();
        await guard.run().input(sample);
        times.push(performance.now() - start);
      }
      return median(times).toFixed(2);
    };
    rows.push([name, await timeEach(), await timeEach()]);
  }
  printTable("Plugins, in ms for 2 KB", ["Scanner", "A new text", "The same text again"], rows);
}
