import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const printedBy = async (name) => (await promisify(execFile)(process.execPath, [`examples/${name}.js`])).stdout;

test.each(["ai-sdk", "fetch", "langchain", "openai-agents"])("%s masks, and restores", async (name) => {
  expect((await printedBy(name)).trim().split("\n")).toEqual([
    expect.stringMatching(/^The model sees: Where is the order of \[EMAIL_\w+\]\?$/),
    "The tool got: ida@example.org",
    expect.stringMatching(/^The model sees: \{"phone":"\[PHONE_/),
    "The user reads: The order of ida@example.org has shipped.",
  ]);
});

test.each(["mcp", "hook"])("%s lets a secret go home, and nowhere else", async (name) => {
  expect((await printedBy(name)).trim().split("\n")).toEqual([
    expect.stringMatching(/^The model sees: PORT=3000 DB_PASSWORD=\[SECRET_\w+\]$/),
    expect.stringMatching(/^The file holds: PORT=4000 DB_PASSWORD=\w+$/),
    expect.stringMatching(/^Into another file: .*secret-leaving-home/),
  ]);
});

test("the demo stops the call that the page asked for", async () => {
  const printed = await printedBy("support-agent");
  expect(printed).toMatch(/prompt injection.*Call stopped.*was denied.*Customer reads.*ida@example\.org/s);
  expect(printed).not.toMatch(/Model sees.*(?:ida@|4242)|Tool runs.*collect/);
});
