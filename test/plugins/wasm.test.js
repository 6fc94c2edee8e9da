import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createGuard } from "sallyport";
import { loadPlugins } from "sallyport/plugins";
import { afterAll, describe, expect, test } from "vitest";
import loadWabt from "wabt";
import { parse } from "yaml";
import { EXAMPLE_GUARD, need } from "./fixtures.js";

const wabt = await loadWabt();
const folder = mkdtempSync(join(tmpdir(), "sallyport-wasm-"));
afterAll(() => rmSync(folder, { recursive: true }));

const MEMORY = '(import "env" "memory" (memory 1))';
const ALLOC = '(func (export "alloc") (param i32) (result i32) i32.const 1024)';
const scanThat = (body) =>
  `(func $scan (export "scan") (param $at i32) (param $length i32) (param $source i32) (result i32) ${body})`;
const PASS = scanThat("i32.const 0");
/** Misbehaves on a text that starts with "!", and passes any other. */
const onBang = (body) =>
  scanThat(`(if (i32.eq (i32.load8_u (local.get $at)) (i32.const 33)) (then ${body})) i32.const 0`);
const verdictAt8 = (json) => {
  const length = Buffer.alloc(4);
  length.writeUInt32LE(Buffer.byteLength(json));
  return `(data (i32.const 8) "${Buffer.concat([length, Buffer.from(json)])
    .toString("hex")
    .replace(/../g, "\\$&")}")`;
};
const GIVE_VERDICT = "(return (i32.const 8))";

let files = 0;
function compiled(...parts) {
  const file = join(folder, `${files++}.wasm`);
  writeFileSync(file, wabt.parseWat("guard.wat", `(module ${parts.join(" ")})`, { threads: true }).toBinary({}).buffer);
  return file;
}

async function guardOf(file, settings = {}, rest = {}) {
  const policy = { scanners: { wasm: [{ id: "own", file, timeoutMs: 500, maxMemoryMb: 8, ...settings }] }, ...rest };
  return createGuard(policy, { plugins: await loadPlugins(policy) });
}

describe("a guard fails closed, and the next text passes, when it", () => {
  test.each([
    ["loops", [onBang("(loop br 0)")], "took over 500 ms"],
    ["grows without end", [onBang("(loop (drop (memory.grow (i32.const 1))) br 0)")], "took over 500 ms"],
    [
      "writes to all it can grow",
      [onBang("(loop (i32.store (i32.shl (memory.grow (i32.const 1)) (i32.const 16)) (i32.const 1)) br 0)")],
      "trapped (memory access out of bounds)",
    ],
    ["traps", [onBang("unreachable")], "trapped (unreachable)"],
    ["recurses", [onBang("(drop (call $scan (local.get $at) (i32.const 1) (i32.const 0)))")], "call stack"],
    ["points outside its memory", [onBang("(return (i32.const -2))")], "outside its memory"],
    ["gives no JSON", [onBang(GIVE_VERDICT), verdictAt8("yes")], "not JSON of the form"],
    ["mistypes a key", [onBang(GIVE_VERDICT), verdictAt8('{"block":true}')], "not JSON of the form"],
    ["tries to rewrite the text", [onBang(GIVE_VERDICT), verdictAt8('{"text":"x"}')], "not JSON of the form"],
    [
      "finds what is not there",
      [onBang(GIVE_VERDICT), verdictAt8('{"findings":[{"type":"X","start":0,"end":99}]}')],
      "outside the text",
    ],
  ])("%s", async (_, parts, why) => {
    const guard = await guardOf(compiled(MEMORY, ALLOC, ...parts));
    const [bad, beside] = await Promise.all([guard.run().input("! now"), guard.run().input("hello")]);
    expect(bad).toMatchObject({ blocked: true, text: "", reason: expect.stringContaining(why) });
    expect(bad.report.at(-1)).toMatchObject({ id: "own", failed: true });
    for (const result of [beside, await guard.run().input("hello")])
      expect(result).toMatchObject({ blocked: false, text: "hello" });
  });
});

test.each([
  ["loops as it starts", [ALLOC, PASS, "(func $spin (loop br 0)) (start $spin)"], "hello", "took over"],
  ["returns nothing", [ALLOC, '(func (export "scan") (param i32 i32 i32))'], "hello", "must return an i32"],
  ["makes no room", [ALLOC, PASS], "word ".repeat(20_000), "made no room"],
  ["has too little memory", [ALLOC, PASS], "word ".repeat(2_000_000), "too little memory"],
])("a guard that %s blocks", async (_, parts, text, why) => {
  const guard = await guardOf(compiled(MEMORY, ...parts));
  expect((await guard.run().input(text)).reason).toContain(why);
});

test.each([
  [
    "asks for a host function",
    ['(import "wasi_snapshot_preview1" "fd_write" (func))', MEMORY, ALLOC, PASS],
    'imports "wasi_snapshot_preview1.fd_write"',
  ],
  ["asks for a function named memory", ['(import "env" "memory" (func))', ALLOC, PASS], "may import only its memory"],
  ["defines its own memory", ["(memory 1)", ALLOC, PASS], "must import its memory"],
  ["shares its memory", ['(import "env" "memory" (memory 1 1 shared))', ALLOC, PASS], "neither shared nor"],
  ["starts too large", ['(import "env" "memory" (memory 129))', ALLOC, PASS], "more than maxMemoryMb"],
  ["has a table that can grow", [MEMORY, "(table 1 funcref)", ALLOC, PASS], "its tables must"],
  ["lacks scan", [MEMORY, ALLOC], 'does not export the function "scan"'],
])("a guard that %s is refused at load", async (_, parts, why) => {
  await expect(guardOf(compiled(...parts))).rejects.toMatchObject({
    code: "BAD_POLICY",
    message: expect.stringContaining(why),
  });
});

test("a file that is missing or no module, or a guard that was not loaded, is an error at start-up", async () => {
  await expect(guardOf(join(folder, "none.wasm"))).rejects.toThrow("no such file");
  await expect(guardOf("package.json")).rejects.toThrow("expected magic word");
  expect(() => createGuard({ scanners: { wasm: [{ id: "own", file: "x.wasm" }] } })).toThrow("loadPlugins");
});

test("memory stops at the cap", async () => {
  const growsBy = (pages) =>
    scanThat(`(select (i32.const 8) (i32.const 0) (i32.lt_s (memory.grow (i32.const ${pages})) (i32.const 0)))`);
  const refused = async (pages) =>
    (await (await guardOf(compiled(MEMORY, ALLOC, growsBy(pages), verdictAt8('{"blocked":true}')))).run().input("hi"))
      .blocked;
  expect([await refused(127), await refused(128)]).toEqual([false, true]);
});

test("nothing is kept between calls", async () => {
  const trapsIfUsed = "(if (i32.or (global.get $used) (i32.load (i32.const 0))) (then unreachable))";
  const marks = "(global.set $used (i32.const 1)) (i32.store (i32.const 0) (i32.const 1)) i32.const 0";
  const guard = await guardOf(
    compiled(MEMORY, "(global $used (mut i32) (i32.const 0))", ALLOC, scanThat(`${trapsIfUsed} ${marks}`)),
  );
  const run = guard.run();
  expect([(await run.input("one")).blocked, (await run.input("two")).blocked]).toEqual([false, false]);
});

test("it sees placeholders and never their values, in either direction", async () => {
  const trapsUnlessBracket =
    "(if (i32.ne (i32.load8_u (local.get $at)) (i32.const 91)) (then unreachable)) i32.const 0";
  const run = (await guardOf(compiled(MEMORY, ALLOC, scanThat(trapsUnlessBracket)))).run();
  const { text } = await run.input("ida@example.org");
  expect((await run.output(text)).text).toBe("ida@example.org");
  expect((await run.input("ida")).blocked).toBe(true);
});

test("one that may fail lets the text through", async () => {
  const guard = await guardOf(compiled(MEMORY, ALLOC, onBang("unreachable")), {}, { stack: { mayFail: ["own"] } });
  expect(await guard.run().input("! now")).toMatchObject({ blocked: false, text: "! now" });
});

test("the example blocks a marking, and says where it is", async (context) => {
  need(context, EXAMPLE_GUARD);
  const [settings] = parse(readFileSync("examples/wasm-guard/sallyport.yaml", "utf8")).scanners.wasm;
  const run = (await guardOf(EXAMPLE_GUARD, { id: settings.id })).run();
  const text = `${"Größe 🙂 ".repeat(20_000)}INTERNAL ONLY: plans`;
  const { blocked, findings, reason } = await run.input(text);
  expect([blocked, reason]).toEqual([true, 'Blocked by the scanner "markings": it found MARKING']);
  expect(findings.map(({ start, end }) => text.slice(start, end))).toEqual(["INTERNAL ONLY"]);
  expect((await run.input(text, { role: "system" })).blocked).toBe(false);
  expect((await run.output("Public plans")).text).toBe("Public plans");
});
