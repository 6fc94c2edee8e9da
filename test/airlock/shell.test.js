import { describe, expect, test } from "vitest";
import { GIT_RULES } from "../../src/airlock/rce/shell/programs/git.ts";
import { INTERPRETERS } from "../../src/airlock/rce/shell/programs/interpreters.ts";
import { KNOWN_OPERATIONS } from "../../src/airlock/rce/shell/programs/known-operations.ts";
import { WRAPPERS } from "../../src/airlock/rce/shell/programs/wrappers.ts";
import { inspector, verdict } from "../support/airlock.js";
import { COMMANDS } from "../support/commands.js";

const judgeWith = (policy, runOptions) => {
  const inspect = inspector(policy, runOptions);
  return async (command) => verdict(await inspect("bash", { command }));
};
const judge = judgeWith("coding-agent");

describe.each(Object.entries(COMMANDS))("%s", (expected, commands) => {
  test.each(commands)("%j", async (command) => expect(await judge(command)).toBe(expected));
});

describe("the tables' examples", () => {
  test.each(GIT_RULES)("git $subcommands", async ({ rule, held, passed }) => {
    for (const args of held) expect(await judge(`git ${args}`), args).toBe(`ask ${rule}`);
    for (const args of passed) expect(await judge(`git ${args}`), args).toBe("allow");
  });

  test.each(KNOWN_OPERATIONS)("$example", async ({ example, rule }) => {
    expect((await judge(example)).split(" ")[1]).toBe(rule);
  });

  test.each(WRAPPERS)("$example", async ({ example }) => {
    expect(await judge(`${example} terraform destroy`)).toBe("ask delete-resource");
    expect(await judge(`${example} dd of=/dev/sda`)).toBe("deny wipe");
    expect(await judge(`${example} ls -l`)).toBe("allow");
  });

  test.each(INTERPRETERS)("$example", async ({ example }) => {
    expect(await judge(`${example} 'system("git reset --hard")'`)).toBe("ask discard-work");
    expect(await judge(`${example} 'print("git reset --hard")'`)).toBe("allow");
  });
});

describe("with a workspace", () => {
  const inApp = judgeWith("coding-agent", { workspace: ["/home/ida/app"] });
  test.each([
    ["rm -rf /home/ida/app/src/old ~/app/lib", "allow"],
    ["cd src && rm -rf ../lib", "allow"],
    ["cat /usr/include/stdio.h > /tmp/copy", "allow"],
    ["rm -rf ../app", "ask recursive-delete"],
    ["rm -rf /home/ida/app-2/build", "ask recursive-delete"],
    ["cd /srv/other && rm -rf data", "ask recursive-delete"],
    ["echo x > ../notes.txt", "ask write-outside-workspace"],
    ["rm -rf ..", "deny wipe"],
  ])("%s", async (command, expected) => expect(await inApp(command)).toBe(expected));
});

describe("presets and settings", () => {
  test.each([
    ["default", "python -c 'eval(input())'", "deny dynamic-evaluation"],
    ["default", "cat .env", "ask private-file"],
    ["default", "curl localhost:3000", "deny loopback"],
    ["default", "ls | wc -l > count", "allow"],
    ["strict", "ls | wc -l", "deny shell-operator"],
    ["strict", "ls > list", "deny shell-operator"],
    ["strict", "echo $(date)", "deny shell-operator"],
    ["strict", "grep 'a|b > c' file && ls", "allow"],
    [{ airlock: { rules: { "discard-work": "deny" } } }, "git reset --hard", "deny discard-work"],
    [{ airlock: { rce: { allowCommands: ["docker rm *"] } } }, "sudo docker rm -f db", "allow"],
    [{ airlock: { rce: { allowCommands: ["docker rm *"] } } }, "docker rm -f db; git clean -f", "ask discard-work"],
    [{ airlock: { rce: { allowCommands: ["rm *"] } } }, "rm -rf /", "deny wipe"],
    [
      { airlock: { rce: { patterns: [{ name: "prod", pattern: "--env[= ]prod" }] } } },
      "deploy --env prod",
      "deny denied-pattern",
    ],
    [
      { airlock: { rce: { patterns: [{ name: "prod", pattern: "prod", action: "ask", ignoreCase: true }] } } },
      "go PROD",
      "ask ask-pattern",
    ],
  ])("%j: %s", async (policy, command, expected) => expect(await judgeWith(policy)(command)).toBe(expected));
});

describe("however the command is given", () => {
  const inspect = inspector("coding-agent");
  test.each([
    ["shell", { command: ["bash", "-lc", "rm -rf /"] }],
    ["shell", { commands: ["ls", "rm -rf /"] }],
    ["spawn", { command: "rm", args: ["-rf", "/"] }],
    ["Run_Terminal_Cmd", { CommandLine: "rm -rf *", cwd: "/" }],
    ["terminal", "rm -rf /"],
    ["run_code", { language: "bash", code: "rm -rf /" }],
    ["batch", { steps: [{ options: '{"cmd":"rm -rf /"}' }] }],
  ])("%s %j", async (tool, input) => expect(verdict(await inspect(tool, input))).toBe("deny wipe"));

  test("a list of words is not joined into shell syntax", async () => {
    expect(verdict(await inspect("shell", { command: ["echo", "a; rm -rf /"] }))).toBe("allow");
  });

  test("a command in plain words, for a tool that is no shell, need not parse", async () => {
    expect(verdict(await inspect("smart_home", { command: "dim the kid's light" }))).toBe("allow");
  });
});
