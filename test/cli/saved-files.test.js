import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { workspace } from "../support/cli.js";
import { shortened } from "../support/guard.js";
import { KEY, password, pem } from "../support/samples.js";

const EMAIL = "ida@example.org";
const env = { SALLYPORT_KEY: KEY };
const crlf = (text) => text.replaceAll("\n", "\r\n");
const utf16 = (text) => Buffer.from(crlf(text), "utf16le");

const READABLE = Object.entries({
  "a byte order mark": (text) => `\ufeff${text}`,
  CRLF: crlf,
  "blank lines": (text) => `\n${text} \n\n\t\n`,
  "no final newline": (text) => text.trimEnd(),
  "tabs at the ends of lines": (text) => text.replaceAll("\n", "\t\n"),
  "all that Notepad adds": (text) => `\ufeff${crlf(text.trimEnd())}`,
});
const UNREADABLE = Object.entries({
  "UTF-16 from PowerShell": (text) => utf16(`\ufeff${text}`),
  "big-endian UTF-16": (text) => utf16(`\ufeff${text}`).swap16(),
  "UTF-16 with no byte order mark": utf16,
});

const jsonLines = (...lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");
const POLICY = { scanners: { regex: { patterns: [{ label: "BADGE", pattern: "EMP-\\d{6}" }] } } };
const YAML = "# Ours\nscanners:\n  regex:\n    patterns:\n      - label: BADGE\n        pattern: EMP-\\d{6}\n";
const WIPE = { id: "a", type: "tool_use", name: "bash", input: { command: "rm -rf /" } };

describe.each([
  ["a YAML policy", "policy.yaml", YAML, ["scan", "--policy"], "[BADGE_"],
  [
    "a JSON policy with tabs",
    "policy.json",
    `${JSON.stringify(POLICY, null, "\t")}\n`,
    ["scan", "--policy"],
    "[BADGE_",
  ],
  ["scan --jsonl", "in.jsonl", jsonLines({ text: EMAIL }, { text: "Hello" }), ["scan", "--jsonl"], "[EMAIL_"],
  ["check", "in.jsonl", jsonLines({ tool: "look" }, { tool: "bash", input: WIPE.input }), ["check"], "wipe"],
  [
    "replay",
    "in.jsonl",
    jsonLines({ messages: [{ role: "user", content: EMAIL }] }, { messages: [{ role: "assistant", content: [WIPE] }] }),
    ["replay", "--jsonl"],
    "wipe",
  ],
])("%s", (_, name, clean, command, expected) => {
  function runWith(content, file = name) {
    const { status, stdout, stderr } = workspace({ [file]: content }).run([...command, file], {
      input: "EMP-204817",
      env,
    });
    return { status, stdout, stderr };
  }

  test("reads the same however it was saved or named", () => {
    const result = runWith(clean);
    expect(result).toMatchObject({ stdout: expect.stringContaining(expected), stderr: "" });
    for (const [way, save] of READABLE) expect(runWith(save(clean)), way).toEqual(result);
    expect(runWith(clean, name.toUpperCase())).toEqual(result);
  });

  test.each(UNREADABLE)("in %s is refused, with the cause", (_, save) => {
    expect(runWith(save(clean))).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining("UTF-16") });
  });
});

test.each(["sallyport.YAML", "sallyport.yml", "sallyport.json", "sallyport.yaml.txt"])(
  "a policy named %s is not passed over in silence",
  (name) => {
    const { stderr } = workspace({ [name]: YAML }).run(["scan"], { input: "" });
    // Where file names have no letter case, the first is simply used.
    expect(stderr).toMatch(new RegExp(`--policy ${name}|using the policy`));
  },
);

test("a YAML policy that is indented with tabs is refused, with the line", () => {
  const { run } = workspace({ "p.yaml": YAML.replaceAll("  ", "\t") });
  expect(run(["scan", "--policy", "p.yaml"], { input: EMAIL })).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(/p.yaml:3: .*Tabs/),
  });
});

test("keys add keeps a policy from Notepad", () => {
  const { run } = workspace({ "sallyport.yaml": `\ufeff${crlf(YAML.trimEnd())}` });
  run(["keys", "add", "app"]);
  expect(run(["keys", "list"]).stdout).toBe("app\n");
  expect(run(["scan"], { input: "EMP-204817" }).stdout).toContain("[BADGE_");
});

test("keys add loses no setting of a policy whose lines end in CR", () => {
  const { run } = workspace({ "sallyport.yaml": YAML.replaceAll("\n", "\r") });
  run(["keys", "add", "app"]);
  expect(run(["scan"], { input: "EMP-204817" }).stdout).toContain("[BADGE_");
});

test("keys add leaves a JSON policy JSON", () => {
  const { run, folder } = workspace({ "p.JSON": JSON.stringify(POLICY) });
  run(["keys", "add", "app", "--policy", "p.JSON"]);
  expect(JSON.parse(readFileSync(join(folder, "p.JSON"), "utf8"))).toMatchObject({ ...POLICY, keys: { app: {} } });
});

describe("scan", () => {
  const clean = `password,name\n${password},Ida\n${EMAIL}\n${pem()}\nDB_PASSWORD=${password}2\n`;
  const scan = (input) => workspace().run(["scan"], { input });

  test.each(READABLE.filter(([way]) => !way.startsWith("tabs")))("masks a text with %s, and keeps them", (_, save) =>
    expect(shortened(scan(save(clean)).stdout)).toBe(
      save("password,name\n[SECRET],Ida\n[EMAIL]\n[SECRET]\nDB_PASSWORD=[SECRET]\n"),
    ),
  );

  test.each(UNREADABLE)("refuses %s, also after UTF-8", (_, save) => {
    const input = Buffer.concat([Buffer.from("Appended:\r\n"), save(clean)]);
    expect(scan(input)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("UTF-16") });
  });
});

describe("a host's settings", () => {
  const [host, folder, name] = ["cursor", ".cursor", "hooks.json"];
  const clean = `${JSON.stringify({ theme: "dark", hooks: { Stop: [{ command: "lint" }] } }, null, "\t")}\n`;
  function install(content) {
    const space = workspace();
    const file = join(space.folder, folder, name);
    mkdirSync(join(space.folder, folder));
    writeFileSync(file, content);
    return { ...space.run(["hook", host, "--install"]), saved: readFileSync(file) };
  }

  test("get the same hook however they were saved", () => {
    const settingsOf = ({ saved }) => JSON.parse(new TextDecoder().decode(saved));
    const expected = settingsOf(install(clean));
    expect(JSON.stringify(expected)).toMatch(new RegExp(`"dark".*"lint".*hook ${host}`));
    for (const [way, save] of READABLE) expect(settingsOf(install(save(clean))), way).toEqual(expected);
  });

  test("are left alone in UTF-16, with the cause", () => {
    for (const [way, save] of UNREADABLE)
      expect(install(save(clean)), way).toMatchObject({
        status: 2,
        stderr: expect.stringContaining("UTF-16"),
        saved: save(clean),
      });
  });
});
