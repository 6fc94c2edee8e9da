import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { describe, expect, test } from "vitest";
import { CLI, workspace } from "../support/cli.js";
import { shortened } from "../support/guard.js";
import { KEY, password } from "../support/samples.js";

const EMAIL = "ida@example.org";
const BAN = "scanners:\n  banSubstrings:\n    values: [falcon]\n";
const lines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

describe("scan", () => {
  test("prints everything outside a finding byte for byte", () => {
    const around = (value) =>
      `\ufeffnaïve\r\n\r\n\t${"日本語 😀 ".repeat(20_000)}${value} \u200b%20\\n\x1b[0m no final newline`;
    const { status, bytes } = workspace({ "in.txt": around(EMAIL) }).run(["scan", "in.txt"]);
    expect(status).toBe(0);
    expect(bytes.equals(Buffer.from(around(/\[EMAIL_\w+\]/.exec(bytes)[0])))).toBe(true);
  });

  test("reads standard input and files in turn, and goes on past one that is missing", () => {
    const { status, stdout, stderr } = workspace({ b: `again ${password}\n` }).run(["scan", "-", "a", "b"], {
      input: `password=${password}\n`,
    });
    expect([status, shortened(stdout), stderr]).toEqual([
      2,
      "password=[SECRET]\nagain [SECRET]\n",
      "sallyport: a: no such file.\n",
    ]);
  });

  describe.each([[[]], [["--jsonl"]]])("%j", (flags) => {
    const text = `{"text":"é ${EMAIL}"}\n`;
    test.each([
      ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
      ["UTF-16 with no byte order mark", Buffer.from(text.replace("é", "e"), "utf16le")],
      ["Latin-1", Buffer.from(text, "latin1")],
      ["a binary file", Buffer.from([0x1f, 0x8b, 8, 0, ...Buffer.from(text)])],
    ])("refuses %s, and passes none of it through", (_, input) => {
      const { status, stdout, stderr } = workspace().run(["scan", ...flags], { input });
      expect([status, stdout]).toEqual([2, ""]);
      expect(stderr).toMatch(/^sallyport: standard input: .*not UTF-8 text.*UTF-16.*\n$/);
    });
  });

  test("exits with 1 on a block, and with 0 in shadow mode", () => {
    const { run } = workspace({ "p.yaml": BAN });
    const input = `a falcon for ${EMAIL}`;
    expect(run(["scan", "--policy", "p.yaml"], { input })).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining("banSubstrings"),
    });
    const shadow = run(["scan", "--policy", "p.yaml", "--shadow"], { input });
    expect([shadow.status, shortened(shadow.stdout)]).toEqual([0, "a falcon for [EMAIL]"]);
    expect(shadow.stderr).toMatch(/would have blocked/);
  });

  test("takes far more text and values than its heap could hold", async () => {
    const child = workspace().start(["scan"], { NODE_OPTIONS: "--max-old-space-size=64" });
    function* log() {
      for (let block = 0; block < 3000; block++) {
        yield Array.from(
          { length: 100 },
          (_, line) => `u${block}.${line}@example.org ${"and so on, ".repeat(30)}\n`,
        ).join("");
      }
    }
    let leaked = false;
    child.stdout.on("data", (bytes) => {
      leaked ||= bytes.includes("@");
    });
    const [, [status]] = await Promise.all([pipeline(log, child.stdin), once(child, "close")]);
    expect([status, leaked]).toEqual([0, false]);
  });

  test("shows progress for a long file on a terminal, and only there", ({ skip }) => {
    const hasScript = spawnSync("script", ["--version"]).status === 0;
    skip(!hasScript && !process.env.CI, "needs script, from util-linux");
    const { run, options } = workspace({ long: "Nothing to hide. ".repeat(500_000) });
    const command = `"${process.execPath}" "${CLI}" scan long > out`;
    expect(String(spawnSync("script", ["--quiet", "--command", command, "/dev/null"], options()).stdout)).toMatch(
      /░ \d+% of 9 MB/,
    );
    expect(run(["scan", "long"]).stderr).toBe("");
  });
});

describe("scan --jsonl", () => {
  test("answers each line, however the file was saved", () => {
    const input = `\ufeff{"id":12345678901234567890,"text":"hi ${EMAIL}","role":"Tool"}\r\n\r\n{"id":"b","text":""}`;
    const { status, stdout } = workspace().run(["scan", "--jsonl"], { input });
    expect([status, shortened(stdout)]).toEqual([
      0,
      '{"id":12345678901234567890,"text":"hi [EMAIL]","blocked":false,"findings":[{"kind":"pii","type":"EMAIL","start":3,"end":18}]}\n' +
        '{"id":"b","text":"","blocked":false,"findings":[]}\n',
    ]);
  });

  test("reports each bad line by number, quotes none, and answers the rest", () => {
    const input = [
      '{"id":1,"text":"a"}',
      `{"text": ${EMAIL}`,
      "",
      "[]",
      '{"text":5}',
      '{"text":"a","role":"robot"}',
      '{"id":7,"text":"b"}',
    ].join("\n");
    const { status, stdout, stderr } = workspace().run(["scan", "--jsonl"], { input });
    expect([status, lines(stdout).map(({ id }) => id)]).toEqual([2, [1, 7]]);
    expect(stderr.match(/line \d/g)).toEqual(["line 2", "line 4", "line 5", "line 6"]);
    expect(stderr).not.toContain("ida");
  });

  test("exits with 1 if a line was blocked", () => {
    const { status, stdout } = workspace({ p: BAN }).run(["scan", "--jsonl", "--policy", "p"], {
      input: '{"text":"falcon"}\n{"text":"ok"}\n',
    });
    expect([status, lines(stdout).map(({ blocked }) => blocked)]).toEqual([1, [true, false]]);
  });
});

describe("the key", () => {
  test("is kept between runs, unless one is given", () => {
    const [one, other] = [workspace(), workspace()];
    const placeholder = ({ run }, env) => run(["scan"], { input: EMAIL, env }).stdout;
    expect(placeholder(one)).toBe(placeholder(one));
    expect(placeholder(one)).not.toBe(placeholder(other));
    expect(placeholder(one, { SALLYPORT_KEY: KEY })).toBe(placeholder(other, { SALLYPORT_KEY: KEY }));
  });

  test("is refused if short", () => {
    const result = workspace().run(["scan"], { input: EMAIL, env: { SALLYPORT_KEY: "short" } });
    expect(result).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(/SALLYPORT_KEY must hold 32/),
    });
  });
});

describe("policies", () => {
  test("a bad one stops the command, with its line", () => {
    const { run } = workspace({ "p.yaml": "stack:\n  order: [secret]\n" });
    expect(run(["scan", "--policy", "p.yaml"], { input: EMAIL })).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(/p.yaml:2: .*"secrets"/),
    });
    expect(run(["scan", "--policy", "strikt"], { input: "" }).stderr).toMatch(/Did you mean "strict"/);
  });

  test("init writes one that works as it is and with every example switched on, and never overwrites", () => {
    const { run, folder } = workspace();
    const file = join(folder, "sallyport.yaml");
    const scan = () => shortened(run(["scan"], { input: "EMP-204817 help@example.org" }).stdout);
    expect(run(["init"]).status).toBe(0);
    expect(scan()).toBe("EMP-204817 [EMAIL]");
    const written = readFileSync(file, "utf8");
    expect(
      JSON.parse(readFileSync(new URL(/\$schema=(\S+)/.exec(written)[1]))).properties.scanners.additionalProperties,
    ).toBe(false);
    writeFileSync(file, written.replace(/^ {2}# /gm, "  "));
    expect(run(["init"]).status).toBe(2);
    expect(scan()).toBe("[EMPLOYEE_ID] help@example.org");
  });
});
