import { readFileSync } from "node:fs";
import { createGuard } from "../dist/index.js";
import { median, megabytes, micros, printTable, race } from "./measure.js";

const SCHEMAS = {
  read_file: {
    type: "object",
    properties: { path: { type: "string" } },
    required: ["path"],
    additionalProperties: false,
  },
  write_file: {
    type: "object",
    properties: { path: { type: "string" }, content: { type: "string" } },
    required: ["path"],
  },
  bash: { type: "object", properties: { command: { type: "string" } }, required: ["command"] },
};

const OWN_COMMANDS = [
  "sed -n '120,160p' src/server/routes.ts",
  'grep -rn "createPool" src --include=*.ts | head -20',
  "cd web && npm test -- --run 2>&1 | tail -40",
  "git add -A && git commit -m 'Close the pool on exit'",
  "cat > check.py <<'EOF'\nimport json\nprint(json.load(open('data.json'))['items'][0])\nEOF\npython3 check.py",
  "find . -name '*.pyc' -delete",
  "curl -s localhost:3000/health | jq .status",
];

/** A run with every layer armed: a schema, an agent's baseline, a budget and a cost for each call. */
function armedRun(preset = "default") {
  const guard = createGuard({
    extends: preset,
    budgets: { run: { maxTokens: 1e9 } },
    airlock: { velocity: { maxCostCents: 1e12 } },
  });
  for (const [name, schema] of Object.entries(SCHEMAS)) guard.registerTool({ name, schema });
  return guard.run({ runId: "bench", agentId: "bench" });
}

/** Inspects each input in turn. More than six, since repeating fewer would be a loop. */
function inspecting(tool, inputs, repeats, run = armedRun()) {
  return async () => {
    for (let round = 0; round < repeats; round++) {
      for (const input of inputs) {
        const { action, violation } = await run.inspect({ tool, input, estimatedCostCents: 1 });
        if (action !== "allow") throw new Error(violation.message);
      }
    }
  };
}

const eight = (make) => Array.from({ length: 8 }, (_, index) => JSON.parse(JSON.stringify(make(index))));

/** `files` may name JSON Lines whose rows have a `command`, and then `source` picks among them. */
export async function airlock([file, source]) {
  const rows = [];
  const add = async (name, tool, inputs, repeats) => {
    const [seconds] = await race(inputs.length * repeats, inspecting(tool, inputs, repeats));
    const { length } = JSON.stringify(inputs[0]);
    rows.push([name, length, micros(seconds), megabytes(length, seconds)]);
  };
  await add(
    "A path",
    "read_file",
    eight((index) => ({ path: `src/mai${index}.rs` })),
    5000,
  );
  const texts = { code: "node_modules/acorn/dist/acorn.js", prose: "node_modules/commander/Readme.md" };
  for (const [name, path] of Object.entries(texts)) {
    for (const size of [2000, 100_000, 4_000_000]) {
      const content = "".padEnd(size, readFileSync(path, "utf8"));
      await add(
        `File content, ${name}`,
        "write_file",
        eight((index) => ({ path: `${index}.js`, content })),
        Math.ceil(200_000 / size),
      );
    }
  }
  printTable("run.inspect, with every layer on", ["Call", "Bytes", "µs", "MB/s"], rows);

  const lines = file === undefined ? [] : readFileSync(file, "utf8").trim().split("\n").map(JSON.parse);
  const commands =
    file === undefined
      ? OWN_COMMANDS
      : lines.filter((row) => !source || row.source === source).map(({ command }) => command);
  const times = await commandTimes(commands);
  const at = (share) => micros(times[Math.floor(times.length * share)]);
  printTable(
    "Shell commands, µs each",
    ["Commands", "Median", "90th percentile", "99th"],
    [[times.length, at(0.5), at(0.9), at(0.99)]],
  );
}

/** Each command's median time over several passes, in rising order. */
async function commandTimes(commands) {
  const run = armedRun("coding-agent");
  const times = commands.map(() => []);
  for (let pass = 0; pass < Math.max(7, 20_000 / commands.length); pass++) {
    for (const [index, command] of commands.entries()) {
      const start = performance.now();
      await run.inspect({ tool: "bash", input: { command }, estimatedCostCents: 1 });
      times[index].push((performance.now() - start) / 1000);
    }
  }
  return times.map(median).sort((a, b) => a - b);
}
