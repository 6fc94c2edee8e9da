import { createGuard } from "../../dist/index.js";
import { samplesOf } from "../texts.js";
import { contest, importPeer, local } from "./contest.js";
import { presidio, rust } from "./driver.js";
import { plantedIn, probes, prose, withFindings } from "./inputs.js";

const LENGTHS = { "50 B": 50, "2 KB": 2000, "100 KB": 100_000 };
const bySize = (name, samples) =>
  Object.entries(LENGTHS).map(([size, length]) => [`${name}, ${size}`, samples(length)]);
const clean = Object.fromEntries(bySize("Clean", (length) => samplesOf(prose, length)));
const inputs = { ...clean, ...Object.fromEntries(bySize("Findings", withFindings)) };

function guardWith(...ids) {
  const all = ["invisible", "pii", "secrets", "injection"];
  return createGuard({ scanners: Object.fromEntries(all.map((id) => [id, { enabled: ids.includes(id) }])) });
}

/** A new run for each text, so that every value is new to it. */
const inputOf = (name, guard) => local(name, () => (text) => guard.run().input(text));
const scanOf = (name, guard) => local(name, () => (text) => guard.scan(text));

/** An output is a text, a result that has one, or a list of findings. */
const caught = (samples) => ({
  name: "Values caught",
  samples,
  holds: (output, probe) =>
    Array.isArray(output) ? output.length > 0 : !(output.text ?? output).includes(plantedIn(probe)),
});

export async function bothScanners() {
  const ours = inputOf("Sallyport `run.input`, these two scanners", guardWith("pii", "secrets"));
  const theirs = rust("cerberust, two scanners, random placeholders", "redact");
  const whole = inputOf("Sallyport `run.input`, default policy (also injection and invisible text)", createGuard());
  await contest("Personal data and secrets, found and replaced, in µs", {
    contenders: [
      ours,
      whole,
      scanOf("Sallyport `guard.scan` (only finds)", createGuard()),
      theirs,
      rust("cerberust, two scanners, keyed placeholders", "redact-keyed"),
    ],
    inputs,
    checks: [caught(probes(4))],
    ratios: [
      { name: "Two scanners against cerberust (target 2×)", ours, theirs: [theirs] },
      { name: "Default policy against cerberust", ours: whole, theirs: [theirs] },
    ],
  });
}

const mastra = (preset) =>
  local(`@mastra/core, regex filter \`${preset}\``, async () => {
    const { RegexFilterProcessor } = await importPeer("@mastra/core/processors");
    const filter = new RegexFilterProcessor({ presets: [preset], strategy: "redact" });
    return (text) => {
      const messages = [{ role: "user", content: { format: 2, parts: [{ type: "text", text }] } }];
      return filter.processInput({ messages })[0].content.parts[0].text;
    };
  });

export async function personalData() {
  const ours = inputOf("Sallyport `run.input`, personal data alone (restorable)", guardWith("pii"));
  const both = inputOf("Sallyport `run.input`, with secrets too", guardWith("pii", "secrets"));
  const finding = scanOf("Sallyport `guard.scan`, personal data alone (only finds)", guardWith("pii"));
  const theirs = [
    local("@redactpii/node", async () => {
      const redactor = new (await importPeer("@redactpii/node")).Redactor();
      return (text) => redactor.redact(text);
    }),
    mastra("pii"),
    local("redact-pii, without names", async () => {
      const { SyncRedactor } = await importPeer("redact-pii");
      const redactor = new SyncRedactor({ builtInRedactors: { names: { enabled: false } } });
      return (text) => redactor.redact(text);
    }),
    local("@openai/guardrails, six types", async () => {
      const { pii } = await importPeer("@openai/guardrails/dist/checks/pii.js");
      const entities = ["EMAIL_ADDRESS", "PHONE_NUMBER", "CREDIT_CARD", "IBAN_CODE", "US_SSN", "IP_ADDRESS"];
      return async (text) => (await pii({}, text, { entities, block: false })).info.checked_text;
    }),
  ];
  await contest("Personal data, found and replaced, in µs", {
    contenders: [ours, both, finding, ...theirs, presidio("Presidio, six types, no language model")],
    inputs,
    checks: [caught(probes(3))],
    ratios: [
      { name: "Personal data alone against the fastest npm peer", ours, theirs },
      { name: "With secrets too, against the same (target 2×)", ours: both, theirs },
    ],
  });
}

export async function secrets() {
  const ours = scanOf("Sallyport `guard.scan`, secrets alone", guardWith("secrets"));
  const theirs = [
    mastra("secrets"),
    local("secretlint, recommended rules, profiler off", async () => {
      // Its profiler searches all earlier marks for each new one, which would take hours after this many calls.
      (await importPeer("@secretlint/profiler")).secretLintProfiler.mark = () => {};
      const { lintSource } = await importPeer("@secretlint/core");
      const { creator } = await importPeer("@secretlint/secretlint-rule-preset-recommend");
      const options = { config: { rules: [{ id: creator.meta.id, rule: creator }] }, noPhysicFilePath: true };
      return (content) => lintSource({ source: { content, filePath: "text.txt", contentType: "text" }, options });
    }),
  ];
  await contest("Secrets, in µs", {
    contenders: [ours, ...theirs],
    inputs: clean,
    ratios: [{ name: "Against the fastest", ours, theirs }],
  });
}

export async function injection() {
  const ours = inputOf("Sallyport `run.input`, injection alone", guardWith("injection"));
  const vard = local("@andersmyrmel/vard, moderate", async () => {
    const checker = (await importPeer("@andersmyrmel/vard")).default.moderate().maxLength(1_000_000);
    return (text) => checker.safeParse(text);
  });
  await contest("Prompt injection, in µs", {
    contenders: [ours, vard],
    inputs: clean,
    ratios: [{ name: "Against vard", ours, theirs: [vard] }],
  });
}

export async function cleanProse() {
  const ours = scanOf("Sallyport `guard.scan`", createGuard());
  const prepare = (text) => Buffer.from(JSON.stringify(text)).toString();
  const parse = local("`JSON.parse` of the same text", () => JSON.parse, { prepare });
  await contest("Clean prose, in µs (100 is 1 GB/s)", {
    contenders: [ours, inputOf("Sallyport `run.input`, two scanners", guardWith("pii", "secrets")), parse],
    inputs: { "100 KB": clean["Clean, 100 KB"] },
    ratios: [
      { name: "Time of `guard.scan` over that of `JSON.parse` (target 1.5× or less)", ours: parse, theirs: [ours] },
    ],
  });
}

/** The reply repeats a redacted prompt of 2 KB. Each side restores personal data, and looks for secrets. */
export async function streaming() {
  const guard = createGuard();
  const prepare = async (prompt) => {
    const run = guard.run();
    return { run, chunks: (await run.input(prompt)).text.match(/.{1,4}/gs) };
  };
  const stream = async ({ run, chunks }) => {
    const reply = run.outputStream();
    let output = "";
    for (const chunk of chunks) output += reply.push(chunk);
    return output + (await reply.end());
  };
  const ours = local("Sallyport, default policy", () => stream, { prepare, unitsOf: ({ chunks }) => chunks.length });
  const theirs = rust("cerberust", "stream");
  await contest("Streaming, in ns for a chunk of 4 characters (target 200)", {
    contenders: [ours, theirs],
    inputs: { Clean: inputs["Clean, 2 KB"], "With placeholders": inputs["Findings, 2 KB"] },
    perSecond: 1e9,
    checks: [{ name: "Restored", samples: probes(3), holds: (output, probe) => output === probe }],
    ratios: [{ name: "Against cerberust (target 2×)", ours, theirs: [theirs] }],
  });
}
