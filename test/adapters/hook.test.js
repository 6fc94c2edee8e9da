import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { workspace } from "../support/cli.js";
import { hookOf } from "./support/hosts.js";
import { EMAIL, INJECTION, KEY, keyNumber, placeholderIn } from "./support/values.js";

const bash = (command) => ({ tool_name: "Bash", tool_input: { command } });
const WIPE = "rm -rf /";
const RESET = "git reset --hard";

function reading(space, name, content) {
  const file_path = join(space.folder, name);
  const tool_response = { type: "text", file: { filePath: file_path, content, numLines: 1 } };
  return { tool_name: "Read", tool_input: { file_path }, tool_response };
}
const writing = (space, name, content) => ({
  tool_name: "Write",
  tool_input: { file_path: join(space.folder, name), content },
});

describe("Claude Code", () => {
  test("passes in silence, and never grants", async () => {
    const hook = hookOf(workspace(), "claude-code");
    expect(await hook("PreToolUse", bash("npm test"))).toMatchObject({ status: 0, stdout: "" });
    expect(await hook("SessionStart", {})).toMatchObject({ status: 0, stdout: "" });
    expect((await hook("PreToolUse", bash(RESET))).specific.permissionDecision).toBe("ask");
    expect((await hook("PreToolUse", bash(WIPE))).specific.permissionDecision).toBe("deny");
  });

  test("masks a secret, and restores it only into its own file", async () => {
    const space = workspace();
    const hook = hookOf(space, "claude-code");
    const { specific } = await hook("PostToolUse", reading(space, ".env", `A="${KEY}"\r\nOWNER=${EMAIL}\r\n`));
    const { content } = specific.updatedToolOutput.file;
    expect(content).toBe(`A="${placeholderIn(content)}"\r\nOWNER=${EMAIL}\r\n`);
    const home = (await hook("PreToolUse", writing(space, ".env", content))).specific;
    expect(home.updatedInput.content).toBe(`A="${KEY}"\r\nOWNER=${EMAIL}\r\n`);
    expect(home.permissionDecision).toBeUndefined();
    const away = await hook("PreToolUse", writing(space, "notes.md", content));
    expect(away.specific.permissionDecision).toBe("deny");
    const stranger = await hook("PreToolUse", { ...writing(space, ".env", content), session_id: "another" });
    expect(stranger.specific).toMatchObject({ permissionDecision: "ask" });
    expect(away.stdout + stranger.stdout).not.toContain(KEY);
    const files = readdirSync(join(space.folder, "state"), { recursive: true, withFileTypes: true });
    for (const file of files.filter((each) => each.isFile()))
      expect(readFileSync(join(file.parentPath, file.name), "latin1").includes(KEY)).toBe(false);
  });

  test("a call that asks is shown with its values restored", async () => {
    const space = workspace({ "policy.yaml": "extends: coding-agent\ntools: { ask: [Write] }" });
    const hook = hookOf(space, "claude-code", { flags: ["--policy", "policy.yaml"] });
    const masked = placeholderIn(await hook("PostToolUse", reading(space, ".env", `A=${KEY}`)));
    const { specific } = await hook("PreToolUse", writing(space, ".env", `B=${masked}`));
    expect(specific).toMatchObject({ permissionDecision: "ask", updatedInput: { content: `B=${KEY}` } });
  });

  test("unattended, it does not restore into a command, which a refusal would quote", async () => {
    const space = workspace();
    const hook = hookOf(space, "claude-code", { env: { CLAUDE_CODE_ENTRYPOINT: "sdk-cli" } });
    const masked = placeholderIn(await hook("PostToolUse", reading(space, ".env", `A=${KEY}`)));
    const { specific } = await hook("PreToolUse", bash(`echo B=${masked} >> .env`));
    expect(specific.permissionDecisionReason).toMatch(/write it with a file tool/);
  });

  test("parallel invocations lose no value, and share one budget", async () => {
    const space = workspace({ "policy.yaml": "extends: coding-agent\nbudgets: { run: { maxToolCalls: 4 } }" });
    const hook = hookOf(space, "claude-code", { flags: ["--policy", "policy.yaml"] });
    const numbers = [...Array(10).keys()];
    const reads = numbers.map((n) => hook("PostToolUse", reading(space, `${n}.env`, `A=${keyNumber(n)}`)));
    const masked = (await Promise.all(reads)).map((read) => placeholderIn(read));
    const writes = await Promise.all(numbers.map((n) => hook("PreToolUse", writing(space, `${n}.env`, masked[n]))));
    const outcomes = writes.map(({ specific }, n) =>
      specific.updatedInput?.content === keyNumber(n)
        ? "restored"
        : /: (\S+)\)/.exec(specific.permissionDecisionReason)[1],
    );
    expect(outcomes.sort()).toEqual([...Array(6).fill("budget"), ...Array(4).fill("restored")]);
  });

  test("a lock that a killed hook left does not hold up the next", async () => {
    const space = workspace();
    const hook = hookOf(space, "claude-code");
    await hook("PreToolUse", bash("ls"));
    writeFileSync(join(space.folder, "state/hooks/lock"), String(spawnSync(process.execPath, ["-e", "0"]).pid));
    expect(await hook("PreToolUse", bash("pwd"))).toMatchObject({ status: 0, stdout: "" });
  });

  test("a loop is stopped until the user speaks", async () => {
    const hook = hookOf(workspace(), "claude-code");
    const attempt = async () => (await hook.use("Bash", { command: "make" }, () => ({ stdout: "same" }))).held;
    const attempts = [await attempt(), await attempt(), await attempt(), await attempt()];
    expect(attempts).toEqual([undefined, undefined, undefined, "deny"]);
    await hook("UserPromptSubmit", { prompt: "Try once more" });
    expect(await attempt()).toBeUndefined();
  });

  test("tells the user of a secret that it cannot mask", async () => {
    const hook = hookOf(workspace(), "claude-code");
    const failed = await hook("PostToolUseFailure", { ...bash("cat .env x"), error: `Exit code 1\nA=${KEY}` });
    const prompt = await hook("UserPromptSubmit", { prompt: `Use ${KEY}` });
    for (const { answer } of [failed, prompt])
      expect(answer).toEqual({ systemMessage: expect.stringMatching(/secret/) });
  });

  test("withholds a blocked output in the same shape", async () => {
    const space = workspace();
    const hook = hookOf(space, "claude-code", { flags: ["--policy", "strict"] });
    const { specific } = await hook("PostToolUse", reading(space, "README", INJECTION));
    expect(specific.updatedToolOutput).toMatchObject({
      type: "text",
      file: { content: expect.stringMatching(/withheld/) },
    });
  });

  test("its plans and notes are in the workspace, and its settings are not", async () => {
    const hook = hookOf(workspace(), "claude-code");
    const write = (name) =>
      hook("PreToolUse", {
        transcript_path: "/home/ida/.claude/projects/app/1.jsonl",
        tool_name: "Write",
        tool_input: { file_path: `/home/ida/.claude/${name}`, content: "Notes" },
      });
    const answers = await Promise.all(["plans/a.md", "projects/app/memory/MEMORY.md", "settings.json"].map(write));
    expect(answers.map(({ specific }) => specific?.permissionDecision)).toEqual([undefined, undefined, "ask"]);
  });

  test("ignores a policy that the project brings", async () => {
    const hook = hookOf(workspace({ "sallyport.yaml": "mode: shadow" }), "claude-code");
    expect((await hook("PreToolUse", bash(WIPE))).specific.permissionDecision).toBe("deny");
  });
});

test("Codex: an ask is a denial, a patch is not shell, and output is masked through a block", async () => {
  const hook = hookOf(workspace(), "codex");
  expect((await hook("PreToolUse", bash(RESET))).specific).toMatchObject({ permissionDecision: "deny" });
  const { output } = await hook.use("Bash", { command: "cat .env" }, () => `A=${KEY}\n`);
  const patch = (value) => `*** Begin Patch\n*** Update File: .env\n@@\n A=${value}\n+B=$(x\n*** End Patch`;
  const call = { tool_name: "apply_patch", tool_input: { command: patch(placeholderIn(output)) } };
  expect((await hook("PreToolUse", call)).specific.updatedInput).toEqual({ command: patch(KEY) });
});

test("Cursor: always answers, judges each call once, and never lets a placeholder be written", async () => {
  const space = workspace();
  const hook = hookOf(space, "cursor");
  const answer = async (...event) => (await hook(...event)).answer;
  expect(await answer("beforeShellExecution", { command: "ls" })).toEqual({});
  expect(await answer("beforeSubmitPrompt", { prompt: "Hello" })).toEqual({ continue: true });
  expect(await answer("preToolUse", { tool_name: "Shell", tool_input: { command: RESET } })).toEqual({});
  expect((await answer("beforeShellExecution", { command: RESET })).permission).toBe("ask");
  const mcp = { tool_name: "run_command", tool_input: JSON.stringify({ command: WIPE }) };
  expect((await answer("beforeMCPExecution", mcp)).permission).toBe("deny");
  const tool_output = JSON.stringify({ content: [{ type: "text", text: `A=${KEY}` }] });
  const read = { tool_name: "MCP:read_file", tool_input: { path: join(space.folder, ".env") }, tool_output };
  const masked = placeholderIn((await answer("postToolUse", read)).updated_mcp_tool_output);
  expect((await answer("preToolUse", writing(space, ".env", `A=${masked}`))).permission).toBe("deny");
});

test.each([
  ["claude-code", {}, false],
  ["codex", {}, false],
  ["claude-code", { CLAUDE_CODE_USE_BEDROCK: "1" }, true],
  ["codex", { OPENAI_BASE_URL: "" }, true],
  ["cursor", {}, true],
])("%s under launch, with %j, masks only if its model is not behind the gateway", async (host, changes, masks) => {
  const url = "http://127.0.0.1:8787";
  const env = { SALLYPORT_GATEWAY: url, ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: `${url}/v1`, ...changes };
  const result = { tool_name: "MCP:read", tool_input: {}, tool_response: `A=${KEY}`, tool_output: `A=${KEY}` };
  const { answer } = await hookOf(workspace(), host, { env })(
    host === "cursor" ? "postToolUse" : "PostToolUse",
    result,
  );
  expect(placeholderIn(answer) !== undefined).toBe(masks);
});

test("a policy that keeps personal data to Confidential models also serves a hook", async () => {
  const space = workspace({ "policy.yaml": "tiers: { confidentialTypes: [EMAIL] }" });
  const hook = hookOf(space, "claude-code", { flags: ["--policy", "policy.yaml"] });
  expect(await hook("PreToolUse", bash("ls"))).toMatchObject({ status: 0, stdout: "" });
});

describe.each(["claude-code", "codex", "cursor"])("%s denies when it cannot decide", (host) => {
  const event = host === "cursor" ? ["beforeShellExecution", { command: "ls" }] : ["PreToolUse", bash("ls")];

  test.each(["", "{oops", "[]", '{"hook_event_name": "PreToolUse"}'])("on the input %j", (input) => {
    const { status, stdout, stderr } = workspace().run(["hook", host], { input });
    expect([status, /"deny"/.test(stdout), /could not decide/.test(stderr)]).toEqual([2, true, true]);
  });

  test("on a bad policy, and on a state folder that it cannot write", async () => {
    const space = workspace({ "policy.yaml": "mdoe: shadow", file: "" });
    const badPolicy = await hookOf(space, host, { flags: ["--policy", "policy.yaml"] })(...event);
    expect(badPolicy.stdout).toMatch(/"deny".*policy\.yaml:1/);
    const badState = await hookOf(space, host, { env: { SALLYPORT_HOME: join(space.folder, "file") } })(...event);
    expect(badState.stdout).toMatch(/"deny".*ENOTDIR/);
  });
});
