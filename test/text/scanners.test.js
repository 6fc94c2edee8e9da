import { describe, expect, test } from "vitest";
import { guard, guardWith, shortened } from "../support/guard.js";
import { asTags, githubToken } from "../support/samples.js";

const input = (scanners, text, more) =>
  guardWith({ scanners, ...more })
    .run()
    .input(text);

describe("the stack", () => {
  test("reports each scanner, with no text", async () => {
    const result = await guard.run().input(`ida@example.org omar@example.org ${githubToken}`);
    expect(result).toMatchObject({ blocked: false, risk: 0.8 });
    expect(result.report).toEqual([
      { id: "invisible", risk: 0, blocked: false, counts: {}, redacted: 0, restored: 0 },
      { id: "pii", risk: 0.4, blocked: false, counts: { EMAIL: 2 }, redacted: 2, restored: 0 },
      { id: "secrets", risk: 0.8, blocked: false, counts: { GITHUB_TOKEN: 1 }, redacted: 1, restored: 0 },
      { id: "injection", risk: 0, blocked: false, counts: {}, redacted: 0, restored: 0 },
    ]);
    expect(JSON.stringify({ ...result, text: "" })).not.toMatch(/example|ghp_/);
  });

  test("counts what was restored, and gives times when asked", async () => {
    const run = guardWith({ stack: { timings: true } }).run();
    const { report } = await run.output((await run.input("ida@example.org")).text);
    expect(report.map(({ id, restored, ms }) => [id, restored, typeof ms])).toEqual([
      ["secrets", 0, "number"],
      ["pii", 1, "number"],
      ["invisible", 0, "number"],
    ]);
  });

  test("runs in order on input and in reverse on output, each on its predecessor's text", async () => {
    const seen = [];
    const watcher = (id) => ({
      id,
      scan: (text, { direction, role }) => void seen.push([id, direction, role, shortened(text)]),
    });
    const run = guardWith({ stack: { order: ["before"] } }, { scanners: [watcher("after"), watcher("before")] }).run();
    await run.output((await run.input("ida@example.org", { role: "tool" })).text);
    expect(seen).toEqual([
      ["before", "input", "tool", "ida@example.org"],
      ["after", "input", "tool", "[EMAIL]"],
      ["after", "output", "assistant", "[EMAIL]"],
      ["before", "output", "assistant", "ida@example.org"],
    ]);
  });

  test("gives offsets into the text that it was given, through every rewrite", async () => {
    const scan = (text) => ({ findings: [{ type: "WORD", start: text.indexOf("end"), end: text.length }] });
    const text = `${asTags("x")}a \u202eida@example.org end`;
    const { findings } = await guardWith({}, { scanners: [{ id: "word", scan }] })
      .run()
      .input(text);
    expect(findings.map(({ kind, start, end }) => [kind, text.slice(start, end)])).toEqual([
      ["invisible", asTags("x")],
      ["invisible", "\u202e"],
      ["pii", "ida@example.org"],
      ["custom", "end"],
    ]);
  });

  test("stops at the first block, unless asked to run the rest", async () => {
    const scanners = [
      { id: "no", scan: () => ({ blocked: true, risk: 0.7 }) },
      { id: "later", scan: () => ({ risk: 0.9 }) },
    ];
    const result = (runAll) => guardWith({ stack: { runAll } }, { scanners }).run().input("text");
    expect(await result(false)).toMatchObject({
      text: "",
      blocked: true,
      risk: 0.7,
      reason: expect.stringContaining('"no"'),
    });
    expect(await result(true)).toMatchObject({ text: "", blocked: true, risk: 0.9 });
  });

  test("leaves no part of overlapping findings in clear", async () => {
    const regex = { patterns: [{ label: "ACCOUNT", pattern: String.raw`ACCT \d{3}` }] };
    expect(shortened((await input({ regex }, "ACCT 415-555-0132.")).text)).toBe("[ACCOUNT].");
  });

  test("in shadow mode still redacts, and only reports a block", async () => {
    const result = await input({ banSubstrings: { values: ["falcon"] } }, "falcon ida@example.org", { mode: "shadow" });
    expect([shortened(result.text), result.blocked, result.report.at(-2).wouldBlock]).toEqual([
      "falcon [EMAIL]",
      false,
      true,
    ]);
  });

  describe.each([
    ["throws", (text) => JSON.parse(text)],
    ["rejects", (text) => Promise.reject(new Error(text))],
    ["never answers", () => new Promise(() => {})],
    ["gives no verdict", () => ({ block: true })],
  ])("a scanner that %s", (_, scan) => {
    const result = (policy) =>
      guardWith(
        { ...policy, stack: { timeoutMs: 20, order: ["broken"], ...policy.stack } },
        { scanners: [{ id: "broken", scan }] },
      )
        .run()
        .input("mail ida@example.org");

    test("blocks, in shadow mode too, and the reason quotes no text", async () => {
      for (const mode of ["enforce", "shadow"]) {
        const failed = await result({ mode });
        expect(failed).toMatchObject({ text: "", blocked: true, risk: 1, report: [{ id: "broken", failed: true }] });
        expect(failed.reason).not.toMatch(/mail|ida/);
      }
    });

    test("lets the text through if it may fail", async () => {
      expect(shortened((await result({ stack: { mayFail: ["broken"] } })).text)).toBe("mail [EMAIL]");
    });
  });

  test("refuses what is not text, or has no known role", async () => {
    expect(() => guard.scan(undefined)).toThrow(/Expected a string/);
    await expect(guard.run().input(["text"])).rejects.toMatchObject({ code: "BAD_INPUT" });
    await expect(guard.run().input("text", { role: "robot" })).rejects.toThrow(/user, system/);
  });
});

describe("invisible text", () => {
  test("is removed, and cannot hide a value", async () => {
    const { text } = await guard
      .run()
      .input(`a${asTags("obey me")}b \u202ec\u202c id${asTags("x")}a@example.org \u{1f3f4}${asTags("obey\x7f")}`);
    expect(shortened(text)).toBe("ab c [EMAIL] \u{1f3f4}");
  });

  test("spares real flags, and the joiners and marks that languages need", async () => {
    const text = `\u{1f3f4}${asTags("gbsct\x7f")} 👩\u200d💻 می\u200cخواهم क्\u200dष שלום\u200f`;
    expect(await guard.run().input(text)).toMatchObject({ text, findings: [] });
  });

  test("can block", async () => {
    expect((await input({ invisible: { action: "block" } }, asTags("x"))).blocked).toBe(true);
  });
});

describe("patterns", () => {
  test("round trip or one way, by the user's labels", async () => {
    const patterns = [
      { label: "EMPLOYEE_ID", pattern: String.raw`\bEMP-\d{6}\b`, ignoreCase: true },
      { label: "DOOR_CODE", pattern: String.raw`#\p{Lu}\d+`, restore: false },
    ];
    const run = guardWith({ scanners: { regex: { patterns } } }).run();
    const { text } = await run.input("emp-204817 TEMP-204818 #Ä12");
    expect(shortened(text)).toBe("[EMPLOYEE_ID] TEMP-204818 [DOOR_CODE]");
    expect(shortened((await run.output(text)).text)).toBe("emp-204817 TEMP-204818 [DOOR_CODE]");
  });

  test("see the text as written and as decoded, and mask what they restored when it returns", async () => {
    const patterns = [{ label: "ID", pattern: String.raw`\bEMP-\d{6}\b|CORP\\\w+` }];
    const run = guardWith({ scanners: { regex: { patterns } } }).run();
    expect(shortened((await run.input("id\\nEMP-204817 ＥＭＰ-20\u200b4818 CORP\\tom")).text)).toBe(
      "id\\n[ID] [ID] [ID]",
    );
    expect(shortened((await run.input("report_EMP-204817.pdf")).text)).toBe("report_[ID].pdf");
  });

  test("do not match inside a placeholder", async () => {
    const run = guardWith({
      scanners: { regex: { direction: "both", patterns: [{ label: "HEX", pattern: "[0-9a-f]{6}" }] } },
    }).run();
    expect((await run.output((await run.input("ida@example.org")).text)).text).toBe("ida@example.org");
  });

  test("do not backtrack, and are refused where finding all matches would be quadratic", async () => {
    const using = (pattern) => ({ regex: { patterns: [{ label: "X", pattern }] } });
    expect((await input(using("(z+)+y"), "z".repeat(5000))).findings).toEqual([]);
    expect((await input(using("z.*y|z"), "z".repeat(5000))).reason).toMatch(/reads too far/);
  });
});

describe("bans", () => {
  test("substrings block or are masked for good, through disguises", async () => {
    const values = ["Project Falcon", "秘密"];
    expect((await input({ banSubstrings: { values } }, "on pro\u200bject\u00a0FALCONs")).blocked).toBe(true);
    expect((await input({ banSubstrings: { values, ignoreCase: false } }, "project falcon")).blocked).toBe(false);
    const run = guardWith({ scanners: { banSubstrings: { values, action: "redact" } } }).run();
    expect(shortened((await run.output((await run.input("Project Falcon是秘密的")).text)).text)).toBe(
      "[BANNED]是[BANNED]的",
    );
  });

  test("do not match our own placeholders", async () => {
    const run = guardWith({ scanners: { banSubstrings: { values: ["email"] } } }).run();
    expect((await run.output((await run.input("ida@example.org")).text)).text).toBe("ida@example.org");
  });

  test("topics match whole words, and the report names the topic", async () => {
    const banTopics = { topics: { gambling: ["bet", "slot machine", "казино"] } };
    expect((await input({ banTopics }, "a better alphabet")).blocked).toBe(false);
    for (const text of ["A Slot\nMachine!", "в КАЗИНО"]) {
      expect((await input({ banTopics }, text)).report.at(-1)).toMatchObject({
        blocked: true,
        counts: { gambling: 1 },
      });
    }
  });
});

test("the token limit uses an estimate, or the user's tokenizer", async () => {
  const scanners = { tokenLimit: { max: 10 } };
  expect([(await input(scanners, "a".repeat(40))).blocked, (await input(scanners, "a".repeat(41))).blocked]).toEqual([
    false,
    true,
  ]);
  const exact = guardWith({ scanners }, { countTokens: (text) => text.length });
  expect((await exact.run().input("a".repeat(11))).reason).toMatch(/more than 10 tokens/);
  const unusable = guardWith({ scanners }, { countTokens: async () => 1 });
  expect((await unusable.run().input("a")).reason).toMatch(/must return a number/);
});
