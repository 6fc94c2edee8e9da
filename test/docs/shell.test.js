import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { EXAMPLE_GUARD, need } from "../plugins/fixtures.js";
import { CLI, workspace } from "../support/cli.js";
import { describeWith } from "../support/services.js";
import { blocksIn, looksLike, spans } from "./snippets.js";
import { unknownWords } from "./usage.js";

/** Each command of a block, with the output that is shown after it. */
function stepsOf({ language, code, place }) {
  const steps = [];
  for (const line of code.replaceAll("\\\n", "").split("\n").filter(Boolean)) {
    const isOutput = language === "console" ? !line.startsWith("$ ") : line.startsWith("# ");
    if (isOutput) steps.at(-1).shown = (steps.at(-1).shown ?? "") + line.replace(/^# /, "");
    else steps.push({ place, code: line.replace(/^\$ | +# .*/g, "") });
  }
  return steps;
}

const blocks = blocksIn("sh", "console");
const steps = blocks.flatMap(stepsOf);

test("every command parses", () => {
  expect(steps.filter(({ code }) => spawnSync("sh", ["-n"], { input: code }).status !== 0)).toEqual([]);
});

test("every subcommand and flag of sallyport exists, in blocks and in sentences", () => {
  const unknownIn = (code) => {
    const line = /(?:^|\| )(?:sallyport|node dist\/cli\.js) (.*)/.exec(code)?.[1];
    return line === undefined ? [] : unknownWords(line.replace(/[[\]]/g, "").split(" "));
  };
  expect(["sallyport scna", "a | sallyport audit verify --run x"].flatMap(unknownIn)).toEqual(["scna", "--run"]);
  expect([...steps, ...spans].filter(({ code }) => unknownIn(code).length > 0)).toEqual([]);
});

test("every script and file that a command names exists", () => {
  const missing = [...blocks, ...spans].flatMap(({ code, place }) => {
    const folder = /^cd (\S+)/.exec(code)?.[1] ?? ".";
    const { scripts } = folder === "." ? manifest : JSON.parse(readFileSync(join(folder, "package.json")));
    const named = [...code.matchAll(/\bnpm run ([\w:-]+)/g)].filter(([, name]) => !(name in scripts));
    const paths = [...code.matchAll(/(?<!\S)(?:node|pip install) (\S*\/\S+)/g)].filter(([, path]) => !existsSync(path));
    return [...named, ...paths].map(([words]) => `${place}: ${words}`);
  });
  expect(missing).toEqual([]);
});

/** Commands that install nothing, need no other program or earlier state, and stay in their folder or on loopback. */
const HARMLESS =
  /^(?:echo .* \| (?:sallyport|node dist)|curl localhost:8787\/|sallyport (?:audit|keys|hook \S+ --install$|pins$|approvals$))/;

test("output is shown only for commands that are run here", () => {
  expect(steps.filter(({ code, shown }) => shown !== undefined && !HARMLESS.test(code))).toEqual([]);
});

describeWith("curl", "the harmless commands", () => {
  const runnable = blocks.filter((block) => stepsOf(block).some(({ code }) => HARMLESS.test(code)));

  test.for(runnable)("at $place work, and print what is shown", async (block, context) => {
    const space = workspace();
    writeFileSync(join(space.folder, "sallyport"), `#!/bin/sh\nexec node "${CLI}" "$@"\n`, { mode: 0o755 });
    symlinkSync(resolve("dist"), join(space.folder, "dist"));
    const options = space.options({
      PATH: [space.folder, dirname(process.execPath), process.env.PATH].join(delimiter),
    });
    const isExample = block.code.startsWith(`cd ${dirname(EXAMPLE_GUARD)}\n`);
    if (isExample) {
      need(context, EXAMPLE_GUARD);
      options.cwd = dirname(EXAMPLE_GUARD);
    }
    // The audit log begins with the first gateway.
    const { url } = /curl|audit/.test(block.code) ? await space.serve() : {};
    let earlier = "";
    for (const { code, shown = "…" } of stepsOf(block).filter(({ code }) => HARMLESS.test(code))) {
      const line = code
        .replace("curl localhost:8787", `curl --silent --noproxy '*' ${url}`)
        .replace(/"runToken": "…"/, () => /"runToken":"[^"]+"/.exec(earlier)[0])
        .replace(/\[EMAIL_\w+\]/, () => /\[EMAIL_\w+\]/.exec(earlier)[0]);
      const { status, stdout, stderr } = spawnSync("sh", ["-c", line], { ...options, encoding: "utf8" });
      expect(status, `${code}\n${stderr}`).toBe(isExample || /"action":"(?:ask|deny)"/.test(shown) ? 1 : 0);
      expect(looksLike(stdout, shown), `${code}\n${stdout}`).toBe(true);
      earlier += stdout;
    }
  });
});
