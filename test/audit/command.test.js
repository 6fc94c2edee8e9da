import { createHash } from "node:crypto";
import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { openAuditLog } from "../../src/audit/index.ts";
import { guardWith } from "../support/guard.js";
import { openTeam } from "../team/support.js";

/** A log that a library user's guard has written. */
async function withLog() {
  const team = await openTeam({ retention: { auditDays: 1 } });
  const file = join(team.state, "audit.db");
  const observer = await openAuditLog(`sqlite:${file}`, { thread: false });
  observer.record({ time: 0, type: "call", action: "allow", tool: "ancient" });
  const run = guardWith({ tools: { allow: ["look"] } }, { observer }).run({ runId: "one" });
  await run.input("Write to ida@example.org");
  for (const tool of ["look", '=1+1,"a"\x1b[2J']) await run.inspect({ tool });
  await observer.close();
  return { ...team, file };
}

test("query filters, and prints a model's text as text", async () => {
  const { command } = await withLog();
  const { stdout } = command("audit", "--since", "1h");
  expect(stdout.trim().split("\n")).toHaveLength(4);
  expect(stdout).toMatch(/EMAIL×1.*deny +unlisted-tool +one +=1\+1,"a"\\u\{1b\}/s);
  expect(JSON.parse(command("audit", "query", "--outcome", "allow", "--limit", "1", "--json").stdout).event.tool).toBe(
    "look",
  );
  for (const [flag, value, help] of [
    ["--outcome", "denied", "deny"],
    ["--since", "yesterday", "such as"],
    ["--limit", "0", "from 1"],
  ])
    expect(command("audit", flag, value)).toMatchObject({ status: 2, stderr: expect.stringContaining(help) });
});

test("an export can be checked with the documented formula, and a spreadsheet finds no formula in it", async () => {
  const { command } = await withLog();
  let previous = "";
  for (const { seq, hash, event } of command("audit", "export").stdout.trim().split("\n").map(JSON.parse)) {
    previous = createHash("sha256")
      .update(`${previous}\n${seq}\n${JSON.stringify(event)}`)
      .digest("hex");
    expect(hash).toBe(previous);
  }
  expect(command("audit", "verify").stdout).toContain(`Anchor: 4:${previous}`);
  expect(command("audit", "export", "--format", "csv").stdout).toContain(`,"'=1+1,""a""`);
});

test("verify follows retention, and exits with 1 on a broken chain and with 2 where there is no log", async () => {
  const { command, file } = await withLog();
  const [anchor] = /\d+:\w+/.exec(command("audit", "verify").stdout);
  expect(command("audit", "prune").stdout).toContain("Removed 1 events");
  expect(command("audit", "verify", "--anchor", anchor).status).toBe(0);
  new Database(file).exec("DELETE FROM sallyport_events WHERE seq = 3");
  expect(command("audit", "verify")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("3 has been removed"),
  });
  expect((await openTeam()).command("audit", "verify")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no audit log"),
  });
});
