import { soak } from "./soak.js";
import { strain } from "./strain.js";

const TRIALS = { strain, soak };
const [name, ...args] = process.argv.slice(2);

if (!Object.hasOwn(TRIALS, name)) {
  console.error('Name a trial: "strain", or "soak" and its minutes.');
  process.exit(2);
}
await TRIALS[name](args);
