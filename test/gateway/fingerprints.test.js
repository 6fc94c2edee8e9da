import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { fingerprints } from "../../src/gateway/relay/fingerprints.ts";

// Stored marks are made from these, so a change would lift them.
test("a history's fingerprint is the hash of its turns as JSON, however long they are", async () => {
  const long = 'Say "so" 😀\n'.repeat(9000);
  const history = [
    { role: "system", said: "Be brief" },
    { role: "user", said: long },
    { role: "user", said: "and more" },
    { role: "assistant", said: "Do ne", calls: [{ id: "a" }] },
  ];
  const turns = [
    ["user", `${long.replace(/\s/g, "")}andmore`, []],
    ["assistant", "Done", ["a"]],
  ];
  const digest = hash("sha256", turns.map((turn) => JSON.stringify(turn)).join(""));
  expect(await fingerprints(history)).toEqual([[`history ${digest}`]]);
});
