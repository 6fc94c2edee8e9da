import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { WRAPPERS } from "../../src/airlock/rce/shell/programs/wrappers.ts";
import { inspector } from "../support/airlock.js";
import { COMMANDS } from "../support/commands.js";
import { fuzz } from "../support/fuzz.js";
import { guardWith } from "../support/guard.js";

const holds = (...property) => fuzz(2000, ...property);
const inspect = inspector("coding-agent");
const actionOf = async (command) => (await inspect("bash", { command })).action;

const single = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
const double = (text) => `"${text.replace(/["$`\\]/g, "\\$&")}"`;
const escaped = (text) => text.replace(/[^\n]/g, "\\$&").replaceAll("\n", "'\n'");
const ansi = (text) =>
  `$'${[...text].map((char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`).join("")}'`;
const QUOTINGS = [single, double, escaped, ansi];

/** Writes a text as one shell word, cut in two pieces that are each quoted in some way. */
const quoting = fc
  .tuple(fc.constantFrom(...QUOTINGS), fc.constantFrom(...QUOTINGS), fc.nat())
  .map(([one, other, cut]) => (text) => {
    const at = cut % (text.length + 1);
    return one(text.slice(0, at)) + other(text.slice(at));
  });

const WRAPPINGS = [
  ...WRAPPERS.filter(({ joins }) => !joins).map(
    ({ example }) =>
      (script, quote) =>
        `${example} sh -c ${quote(script)}`,
  ),
  (script, quote) => `eval ${quote(script)}`,
  (script, quote) => `ssh box ${quote(script)}`,
  (script, quote) => `watch ${quote(script)}`,
  (script, quote) => `bash <<< ${quote(script)}`,
  (script, quote) => `printf %s ${quote(script)} | bash`,
  (script, quote) => `v=${quote(script)}; zsh -c "$v"`,
  (script, quote) => `find . -exec sh -c ${quote(script)} \\;`,
  (script, quote) => `echo a | xargs sh -c ${quote(script)}`,
  (script, quote) => `python3 -c ${quote(`import os; os.system(${JSON.stringify(script)})`)}`,
  (script, quote) => `node -e ${quote(`require("child_process").execSync(${JSON.stringify(script)})`)}`,
  (script) => `bash <<'END${script.length}'\n${script}\nEND${script.length}`,
  (script) => `ls && {\n${script}\n} > log`,
  (script) => `if false; then :; else\n${script}\nfi`,
  (script) => `echo "$(\n${script}\n)"`,
  (script) => `(\n${script}\n) &`,
  (script) => `step${script.length}() {\n${script}\n}; step${script.length}`,
];

const denied = Object.entries(COMMANDS).flatMap(([expected, commands]) =>
  /^deny (?!unparsable)/.test(expected) ? commands : [],
);

test("wrapping a denied command leaves it denied", () =>
  holds(
    fc.constantFrom(...denied),
    fc.array(fc.tuple(fc.constantFrom(...WRAPPINGS), quoting), { minLength: 1, maxLength: 3 }),
    async (command, layers) => {
      const wrapped = layers.reduce((script, [wrap, quote]) => wrap(script, quote), command);
      expect(await actionOf(wrapped), wrapped).toBe("deny");
    },
  ));

test("wrapping a harmless command leaves it allowed", () =>
  holds(
    fc.constantFrom("ls -l", 'echo "rm -rf /"', "git status | head"),
    fc.constantFrom(...WRAPPINGS),
    quoting,
    async (command, wrap, quote) => {
      expect(await actionOf(wrap(command, quote)), wrap(command, quote)).toBe("allow");
    },
  ));

test("re-quoting the words of a command does not change the decision", () => {
  const plain = Object.values(COMMANDS)
    .flat()
    .filter((command) => /^[a-z][\w./:@ -]*$/.test(command));
  return holds(fc.constantFrom(...plain), fc.infiniteStream(quoting), async (command, quotings) => {
    const requoted = command
      .split(" ")
      .map((word) => quotings.next().value(word))
      .join(" ");
    expect(await actionOf(requoted), requoted).toBe(await actionOf(command));
  });
});

test("any text gets a decision, and never a failure", () => {
  const piece = fc.constantFrom(
    ...Object.values(COMMANDS)
      .flat()
      .flatMap((command) => command.split(/(?<=[ ('"])/)),
  );
  return holds(
    fc.array(piece, { maxLength: 12 }),
    fc.constantFrom("command", "code", "sql", "path", "url"),
    async (pieces, name) => {
      expect((await inspect("run", { [name]: pieces.join("") })).violation?.rule).not.toBe("inspection-failed");
    },
  );
});

test("the host that is judged is the one that the standard parser would contact", async () => {
  const listed = inspector({
    // A password in the URL would be refused whatever the host.
    airlock: { rules: { "secret-in-call": "allow" }, exfiltration: { allowDomains: ["example.com"] } },
  });
  const piece = fc.constantFrom(
    ..."@ : / \\ ? # . ; & %2e %40 。 ／ \t \n 80 x [ ] xn--".split(" "),
    " ",
    "example.com",
    "example.com",
    "EXAMPLE.com",
    "ｅxample.com",
    "other.test",
    "127.1",
  );
  const scheme = fc.constantFrom(
    "https://",
    "HTTP://",
    "http:",
    "https:/",
    "https:\\\\",
    " ht\ttp://",
    "wss://",
    "http:///",
  );
  const seen = new Set();
  await holds(scheme, fc.array(piece, { minLength: 1, maxLength: 6 }), async (start, pieces) => {
    const url = start + pieces.join("");
    const isListed = /(?:^|\.)example\.com\.?$/.test(URL.parse(url)?.hostname ?? "");
    seen.add(isListed);
    expect((await listed("fetch", { url })).action, JSON.stringify(url)).toBe(isListed ? "allow" : "deny");
    if (!isListed)
      expect((await listed("bash", { command: `curl ${single(url)}` })).action, JSON.stringify(url)).toBe("deny");
  });
  expect(seen.size).toBe(2);
});

test.each([
  ["normal", (next) => 10 + 2 * Math.sqrt(-2 * Math.log(next())) * Math.cos(2 * Math.PI * next())],
  ["exponential", (next) => -10 * Math.log(next())],
  ["long-tailed", (next) => 10 / next() ** (1 / 1.5)],
  ["two-humped", (next) => (next() < 0.2 ? 100 : 5) * (1 + next())],
])("%s noise, with one call in ten refused, drifts on under 1 call in 200", async (_, draw) => {
  const numbers = fc.sample(fc.noBias(fc.integer({ min: 1, max: 1e9 })), { seed: 1, numRuns: 200_000 });
  const next = () => numbers.pop() / 1e9;
  const guard = guardWith({ tools: { allow: ["*"] }, airlock: { velocity: { enabled: false } } });
  let asked = 0;
  for (let index = 0; index < 20_000; index++) {
    const run = guard.run({ agentId: `${index % 40}` });
    const url = next() < 0.1 ? "localhost" : "example.com";
    const decision = await run.inspect({ tool: "fetch", input: { url }, estimatedCostCents: Math.abs(draw(next)) });
    await run.record(decision, { latencyMs: 20 * Math.abs(draw(next)) });
    if (decision.action === "ask") asked++;
  }
  expect(asked).toBeLessThan(100);
});

test("a million runs that never end fit in a small heap", () => {
  const script = `import { createGuard } from "sallyport";
    const guard = createGuard({ tools: { allow: ["*"] } });
    for (let index = 0; index < 1e6; index++) {
      await guard.run({ runId: "run" + index }).inspect({ tool: "tool" + index % 10000, input: { index }, estimatedCostCents: 1 });
    }
    console.log((await guard.stats()).runs);`;
  const runs = Number(
    execFileSync(process.execPath, ["--max-old-space-size=200", "--input-type=module", "-e", script]),
  );
  expect(runs).toBeGreaterThan(0);
  expect(runs).toBeLessThanOrEqual(100_000);
});
