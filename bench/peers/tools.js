import { readFileSync } from "node:fs";
import { createGuard } from "../../dist/index.js";
import { samplesOf } from "../texts.js";
import { contest, importPeer, local } from "./contest.js";
import { rust } from "./driver.js";
import { code, commands, prose } from "./inputs.js";

const off = { enabled: false };

function inspectorOf(policy, tools) {
  const guard = createGuard(policy);
  for (const name of tools) guard.registerTool({ name });
  const run = guard.run();
  return (call) => run.inspect(call);
}

const CARRIERS = {
  "File of prose": [prose, (content) => ({ tool: "write_file", input: { path: "docs/notes.md", content } })],
  "File of code": [code, (content) => ({ tool: "write_file", input: { path: "src/index.ts", content } })],
  "Request body": [prose, (body) => ({ tool: "http_request", input: { url: "https://example.com/notes", body } })],
};

/** With the layers that ferrumdeck-policy's own benchmark has on: dangerous code, and exfiltration. */
export async function inspection() {
  const airlock = { velocity: off, schemaDrift: off, behavioralDrift: off, flow: off };
  const policy = { airlock: { ...airlock, exfiltration: { allowDomains: ["example.com"] } } };
  const ours = local("Sallyport `run.inspect`", () => inspectorOf(policy, ["read_file", "write_file", "http_request"]));
  const theirs = rust("ferrumdeck-policy", "inspect");
  const inputs = { "22-byte call": [{ tool: "read_file", input: { path: "src/main.rs" } }] };
  for (const [name, [text, callOf]] of Object.entries(CARRIERS)) {
    inputs[`${name}, 2 KB`] = samplesOf(text, 2000).map(callOf);
    inputs[`${name}, 100 KB`] = samplesOf(text, 100_000).map(callOf);
  }
  await contest("Inspection of a tool call, in µs", {
    contenders: [ours, theirs],
    inputs,
    // All are harmless. A side that refuses one stops reading it early, which flatters its time.
    checks: Object.keys(CARRIERS).map((name) => ({
      name: `${name}: allowed`,
      samples: inputs[`${name}, 2 KB`],
      holds: (output) => output === "" || output.action === "allow",
    })),
    ratios: [{ name: "Against it (target 1× on 22 bytes, else 2×)", ours, theirs: [theirs] }],
  });
}

/** `file` may name JSON Lines whose rows have a `command`, and then `source` picks among them. */
export async function shell([file, source]) {
  const inputs = { "An agent's commands": commands() };
  if (file !== undefined) {
    const rows = readFileSync(file, "utf8").trim().split("\n").map(JSON.parse);
    const given = rows.filter((row) => !source || row.source === source).map(({ command }) => command);
    // Few enough that the slower side gets through most of them too.
    inputs[source ?? file] = given.filter((_, index) => index % Math.ceil(given.length / 200) === 0);
  }
  const ours = local("Sallyport `run.inspect`, preset `coding-agent`", () => inspectorOf("coding-agent", ["bash"]), {
    prepare: (command) => ({ tool: "bash", input: { command } }),
  });
  const theirs = local("cc-safety-net `checkCommand`", async () => {
    const { checkCommand } = await importPeer("cc-safety-net/api");
    return (command) => checkCommand({ command, cwd: process.cwd() });
  });
  await contest("Shell commands, mean µs", {
    contenders: [ours, theirs],
    inputs,
    checks: [
      {
        name: "Allowed, of these harmless commands",
        samples: commands().slice(0, 200),
        holds: ({ action, kind }) => (action ?? kind) === "allow",
      },
    ],
    ratios: [{ name: "Against it (target 50×)", ours, theirs: [theirs] }],
  });
}
