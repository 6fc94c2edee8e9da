import { limits } from "./limits/index.js";
import { soak } from "./soak.js";
import { strain } from "./strain.js";

const TRIALS = { strain, soak, limits };
const [name, ...args] = process.argv.slice(2);

if (!Object.hasOwn(TRIALS, name)) {
  console.error('Name a trial: "strain", "soak" and its minutes, or "limits" and any words of a row.');
  process.exit(2);
}
await TRIALS[name](args);
