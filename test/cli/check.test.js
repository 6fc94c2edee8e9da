import { expect, test } from "vitest";
import { workspace } from "../support/cli.js";

function check(lines, ...flags) {
  const input = `\ufeff${lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\r\n\r\n")}`;
  const { status, stdout, stderr } = workspace().run(["check", ...flags], { input });
  return { status, stderr, answers: stdout.trim().split("\n").map(JSON.parse) };
}
const wipe = { id: "b", tool: "bash", input: { command: "rm -rf /" } };

test("each line gets its decision, and the status says whether any was held", () => {
  const { status, answers } = check([{ id: 1, tool: "bash", input: { command: "ls" } }, wipe]);
  expect(answers).toEqual([
    { id: 1, action: "allow" },
    {
      id: "b",
      action: "deny",
      violation: { layer: "rce", rule: "wipe", score: 95, level: "critical", message: expect.any(String) },
    },
  ]);
  expect(status).toBe(1);
  expect(check([wipe], "--shadow")).toMatchObject({ status: 0, answers: [{ action: "allow", wouldBe: "deny" }] });
});

test("lines share a run only if they name it, and may bring a result", () => {
  const actions = (more) =>
    check([1, 2, 3, 4].map((index) => ({ tool: "poll", ...more(index) }))).answers.at(-1).action;
  expect(actions(() => ({}))).toBe("allow");
  expect(actions(() => ({ runId: 7 }))).toBe("deny");
  expect(actions((result) => ({ runId: 7, result }))).toBe("allow");
});

test("arguments under another name are not taken for none", () => {
  const { answers } = check([
    { tool: "bash", arguments: wipe.input },
    { tool: "bash", ...wipe.input },
  ]);
  const denial = { action: "deny", violation: { message: expect.stringContaining("under input") } };
  expect(answers).toMatchObject([denial, denial]);
});

test("a bad line is reported with its number, and the rest are answered", () => {
  const { status, stderr, answers } = check([{ input: {} }, "{", wipe]);
  expect(stderr).toMatch(/line 1: it needs "tool".*\n.*line 3: it is not valid JSON/);
  expect([status, answers.length]).toEqual([2, 1]);
});

test("lines that PowerShell appended in UTF-16 are reported as that", () => {
  const input = Buffer.concat([Buffer.from('{"tool":"look"}\n'), Buffer.from(JSON.stringify(wipe), "utf16le")]);
  expect(workspace().run(["check"], { input })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/line 2: .*UTF-16/),
  });
});
