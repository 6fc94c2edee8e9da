import { spawnSync } from "node:child_process";
import { lstatSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../support/cli.js";

const FILES = {
  "claude-code": ".claude/settings.local.json",
  codex: ".codex/hooks.json",
  cursor: ".cursor/hooks.json",
};

function project(host, content, files) {
  const space = workspace(files);
  const file = join(space.folder, FILES[host]);
  mkdirSync(dirname(file));
  if (content !== undefined) writeFileSync(file, content);
  const env = { HOME: join(space.folder, "home"), CLAUDE_CONFIG_DIR: "", CODEX_HOME: "" };
  const hook = (...flags) => space.run(["hook", host, ...flags], { env });
  return { space, file, hook, read: () => readFileSync(file, "utf8") };
}

test.each([
  ["claude-code", '"onFailure": "block"'],
  ["codex", '"PreToolUse"'],
  ["cursor", '"failClosed": true'],
])("%s: installs once, however often it is asked to", (host, expected) => {
  const { hook, read } = project(host);
  expect(hook("--install").status).toBe(0);
  const first = read();
  expect(first).toContain(expected);
  hook("--install");
  expect(JSON.parse(read())).toEqual(JSON.parse(first));
  hook("--uninstall");
  expect(read()).not.toContain("hook");
});

test("keeps comments, line ends, a byte order mark and the hooks of others", () => {
  const theirs =
    '\t\t\t{\n\t\t\t\t"hooks": [\n\t\t\t\t\t{\n\t\t\t\t\t\t"command": "lint"\n\t\t\t\t\t}\n\t\t\t\t]\n\t\t\t}';
  const lines = `\uFEFF{\n\t// mine\n\t"seed": 12345678901234567890,\n\t"hooks": {\n\t\t"PreToolUse": [\n${theirs}\n\t\t]\n\t}\n}\n`;
  const before = lines.replaceAll("\n", "\r\n");
  const { hook, read } = project("claude-code", before);
  hook("--install");
  expect(read()).toMatch(/^\uFEFF\{\r\n\t\/\/ mine.*"lint".*hook claude-code/s);
  expect(read()).not.toMatch(/[^\r]\n/);
  hook("--uninstall");
  expect(read()).toBe(before);
});

test.each(["{ oops", "[]", '{"hooks": []}', '{"hooks": {"PreToolUse": {}}}'])(
  "leaves %s alone, and says why",
  (text) => {
    const { hook, read } = project("codex", text);
    expect(hook("--install")).toMatchObject({ status: 2, stderr: expect.stringMatching(/was left as it is: it/) });
    expect(read()).toBe(text);
  },
);

test("the command runs from a shell, whatever the policy file is called", () => {
  const name = "it's a $(touch mark) policy.yaml";
  const { space, hook, read } = project("cursor", undefined, { [name]: "tools: { deny: [Shell] }" });
  expect(hook("--install", "--policy", "missing.yaml").status).toBe(2);
  hook("--install", "--policy", name);
  const [{ command }] = JSON.parse(read()).hooks.beforeShellExecution;
  const input = JSON.stringify({ hook_event_name: "beforeShellExecution", command: "ls" });
  const { stdout } = spawnSync(command, { ...space.options(), shell: true, input, encoding: "utf8" });
  expect(JSON.parse(stdout).agent_message).toMatch(/denied-tool/);
});

test("--user writes through a link, and keeps the file private", () => {
  const { space, hook } = project("claude-code");
  const [link, target] = ["home/.claude/settings.json", "dotfile.json"].map((name) => join(space.folder, name));
  writeFileSync(target, "", { mode: 0o600 });
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(target, link);
  hook("--install", "--user");
  expect([lstatSync(link).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o600]);
  expect(readFileSync(target, "utf8")).toContain("hook claude-code");
});
