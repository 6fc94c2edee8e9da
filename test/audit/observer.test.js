import { expect, onTestFinished, test, vi } from "vitest";
import { observeAll } from "../../src/core/observer.ts";
import { createGuard } from "../../src/index.ts";
import { guardWith, streamed } from "../support/guard.js";

const POLICY = { tools: { allow: ["look"], ask: ["mail"] }, scanners: { banSubstrings: { values: ["forbidden"] } } };

test("an observer hears of findings, blocks, calls and answers, and of no clean text", async () => {
  const events = [];
  const run = guardWith(POLICY, { observer: { record: (event) => void events.push(event) } }).run({ scope: "team" });
  await run.input("Hello");
  await streamed(run.inputStream(), ["ida@", "example.org"]);
  await run.output("forbidden");
  await run.wrapTool("look", () => "fine")({});
  await run.resolve(await run.inspect({ tool: "mail" }), { approved: true, by: "omar@example.org" });
  expect(events).toMatchObject([
    { type: "text", action: "allow", findings: { input: { EMAIL: 1 } }, key: "team", run: run.runId },
    { type: "text", action: "deny", reasons: [{ layer: "text", rule: "banSubstrings" }] },
    { type: "call", action: "allow", tool: "look", unarmed: ["behavioral-drift", "schema-drift"] },
    { type: "call", action: "ask", reasons: [{ rule: "ask-tool" }] },
    { type: "call", action: "allow", approval: { status: "approved", by: expect.stringMatching(/^masked-/) } },
  ]);
});

test("an observer that fails denies the call, restores nothing, and its message is not passed on", async () => {
  const record = ({ type }) => (type === "call" ? Promise.reject(new Error("private words")) : undefined);
  const run = guardWith(POLICY, { observer: { record } }).run();
  const { text } = await run.input("ida@example.org");
  const decision = await run.inspect({ tool: "look", input: { who: text } });
  expect(decision).toMatchObject({ action: "deny", input: { who: text }, violation: { rule: "inspection-failed" } });
  expect(JSON.stringify(decision)).not.toContain("private");
});

test("the policy's hash follows its rules, and not their order", () => {
  const hashOf = (policy) => createGuard(policy).policyHash;
  expect(hashOf({ tools: { prices: { a: 1, b: 2 } }, store: "memory" })).toBe(
    hashOf({ tools: { prices: { b: 2, a: 1 } } }),
  );
  expect(hashOf({ mode: "shadow" })).not.toBe(hashOf({}));
});

test.each([
  [{ store: "redis://localhost" }, '"store"'],
  [{ audit: "sqlite:audit.db" }, '"observer"'],
  [{ approvals: { wait: true } }, '"approver"'],
])("createGuard refuses %j without its option", (policy, option) => {
  expect(() => createGuard(policy)).toThrow(option);
});

test("when one observer throws, the late failure of another is not left to end the process", async () => {
  const unhandled = vi.fn();
  process.on("unhandledRejection", unhandled);
  onTestFinished(() => process.off("unhandledRejection", unhandled));
  const broken = () => {
    throw new Error("Broken");
  };
  const observer = observeAll({ record: () => Promise.reject(new Error("Late")) }, { record: broken });
  const { action } = await guardWith(POLICY, { observer }).run().inspect({ tool: "look", input: {} });
  await new Promise(setImmediate);
  expect([action, unhandled.mock.calls]).toEqual(["deny", []]);
});
