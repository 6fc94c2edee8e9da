import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../support/cli.js";
import { shortened } from "../support/guard.js";
import { EXAMPLE_GUARD, fixture, need, RUNTIME } from "./fixtures.js";

test("a policy's guard is found beside the policy, and the command ends by itself", (context) => {
  need(context, EXAMPLE_GUARD);
  const input = '{"id":1,"text":"INTERNAL ONLY"}\n{"id":2,"text":"Hello"}\n';
  const policy = resolve("examples/wasm-guard/sallyport.yaml");
  const { status, stdout } = workspace().run(["scan", "--jsonl", "--policy", policy], { input });
  const blocked = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).blocked);
  expect([status, blocked]).toEqual([1, [true, false]]);
});

test("scan masks names with a model from a folder", (context) => {
  need(context, RUNTIME, fixture("names/model.onnx"));
  const { run } = workspace({ "p.yaml": `scanners: { names: { model: ${JSON.stringify(fixture("names"))} } }` });
  const { status, stdout } = run(["scan", "--policy", "p.yaml"], { input: "I met Ida Lindqvist.\n" });
  expect([status, shortened(stdout)]).toEqual([0, "I met [PERSON].\n"]);
});

test("without the runtime, a model is refused at start-up with what to install", () => {
  const { folder, options } = workspace({ "p.yaml": "scanners: { names: {} }" });
  // An installation that has the dependencies and no optional peer.
  for (const path of ["dist", "package.json"]) cpSync(path, join(folder, path), { recursive: true });
  for (const name of Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies)) {
    const link = join(folder, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(resolve("node_modules", name), link, "junction");
  }
  const args = ["dist/cli.js", "scan", "--policy", "p.yaml"];
  const { status, stderr } = spawnSync(process.execPath, args, {
    ...options({ NODE_PATH: "" }),
    input: "Hi",
    encoding: "utf8",
  });
  expect([status, stderr]).toEqual([
    2,
    expect.stringContaining("npm install onnxruntime-node @huggingface/tokenizers"),
  ]);
});
