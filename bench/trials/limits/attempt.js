// One attempt, in a process of its own.
import { measures, timed } from "./rig.js";
import { casesOf } from "./table.js";

const [area, index, size] = process.argv.slice(2);
const { attempt } = (await casesOf(area))[index];

// If the trial is interrupted, nothing that this process started may stay.
process.on("disconnect", () => process.kill(0, "SIGKILL"));
const outcome = await timed(() => attempt(Number(size))).catch((error) => `threw: ${error.message}`);
process.send({ outcome: String(outcome).replace(/\s+/g, " ").trim(), ...(await measures()) });
