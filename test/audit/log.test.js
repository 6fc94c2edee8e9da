import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { AuditLog } from "../../src/audit/audit-log.ts";
import { AuditReader, openAuditLog } from "../../src/audit/index.ts";
import { MIGRATIONS, migrate } from "../../src/audit/migrations.ts";
import { openPostgres } from "../../src/audit/postgres.ts";
import { pagesOf } from "../../src/audit/reader.ts";
import { openSqlite } from "../../src/audit/sqlite.ts";
import { SPANS } from "../../src/audit/tallies.ts";
import { AuditWriter } from "../../src/audit/writer.ts";
import { SallyportError } from "../../src/index.ts";
import { workspace } from "../support/cli.js";
import { describeWith, startPostgres } from "../support/services.js";

const closing = (opened) => {
  onTestFinished(() => opened.close());
  return opened;
};
const call = (fields) => ({ time: Date.now(), type: "call", action: "allow", tool: "look", ...fields });
const denied = (fields) => call({ action: "deny", reasons: [{ layer: "rce", rule: "wipe" }], ...fields });

function logContract(newDatabase) {
  async function open(events = []) {
    const { address, database } = await newDatabase();
    const log = closing(await openAuditLog(address));
    await Promise.all(events.map((event) => log.record(event)));
    await log.flush();
    return { address, log, database: closing(database), reader: closing(new AuditReader(address)) };
  }
  const all = async (reader, request) => {
    const entries = [];
    for await (const page of pagesOf(reader, { limit: 3, ...request })) entries.push(...page);
    return entries;
  };
  const numbers = async (reader, request) => (await all(reader, request)).map(({ seq }) => seq);
  const six = () => [1, 2, 3, 4, 5, 6].map((time) => (time % 2 ? denied : call)({ time, run: `run-${time % 3}` }));

  test("any text comes back as it was, and can be searched for", async () => {
    const tools = [
      "a\0b",
      "\ud800",
      "'; DROP TABLE sallyport_events; -- ? $1",
      "😀".repeat(127).concat("x😀😀"),
      "é".repeat(5000),
    ];
    const { reader } = await open(tools.map((tool) => call({ tool })));
    for (const tool of tools) expect((await all(reader, { tool })).map(({ event }) => event.tool)).toEqual([tool]);
    expect((await reader.verify()).problem).toBeUndefined();
  });

  test("filters combine, and pages go both ways", async () => {
    const { reader } = await open(six());
    expect(await numbers(reader, {})).toEqual([6, 5, 4, 3, 2, 1]);
    expect(await numbers(reader, { oldestFirst: true, outcome: "deny" })).toEqual([1, 3, 5]);
    expect(await numbers(reader, { rule: "wipe", run: ["run-0", "run-1"] })).toEqual([3, 1]);
    expect(await numbers(reader, { since: 2, until: 5, limit: 1 })).toEqual([4, 3, 2]);
    expect(await reader.totals("outcome", SPANS.day, 0, 9)).toMatchObject([
      { name: "allow", count: 3 },
      { detail: "wipe", count: 3 },
    ]);
  });

  test.each([
    [
      "UPDATE sallyport_events SET event = replace(event, 'deny', 'allow'), outcome = 'allow' WHERE seq = 3",
      "3 has been changed",
    ],
    ["UPDATE sallyport_events SET run = 'other' WHERE seq = 3", "3 has been changed"],
    ["DELETE FROM sallyport_events WHERE seq = 1", "1 has been removed"],
    ["DELETE FROM sallyport_events WHERE seq = 3", "3 has been removed"],
    ["DELETE FROM sallyport_events WHERE seq = 6", "6 has been removed"],
    ["DELETE FROM sallyport_events", "1 has been removed"],
    ["UPDATE sallyport_events SET seq = 7 WHERE seq = 2", "2 has been removed"],
    [
      "INSERT INTO sallyport_events (seq, time, type, outcome, event, hash) VALUES (7, 0, '', '', '', '')",
      "7 is not a part",
    ],
    // As if retention had done it.
    [
      `UPDATE sallyport_chain SET base_seq = 2, base_hash = (SELECT hash FROM sallyport_events WHERE seq = 2);
       DELETE FROM sallyport_events WHERE seq <= 2`,
      "no record of retention",
    ],
  ])("%s is detected", async (sql, problem) => {
    const { reader, database } = await open(six());
    expect(await reader.verify()).toEqual({ count: 6, head: expect.objectContaining({ seq: 6 }) });
    await database.exec(sql);
    expect((await reader.verify()).problem).toContain(problem);
  });

  test("a log that is cut short with care passes, but not against an anchor", async () => {
    const { reader, database, log } = await open(six());
    const { head } = await reader.verify();
    await database.exec(`DELETE FROM sallyport_events WHERE seq = 6;
      UPDATE sallyport_chain SET head_seq = 5, head_hash = (SELECT hash FROM sallyport_events WHERE seq = 5)`);
    await log.record(denied());
    expect((await reader.verify()).problem).toBeUndefined();
    expect((await reader.verify(head)).problem).toContain("rewritten or cut short");
  });

  test("retention removes old events, says so, and does not cover up a gap", async () => {
    const { reader, log, database } = await open([...six(), call()]);
    const { head } = await reader.verify();
    expect(await log.prune(3)).toBe(2);
    expect((await all(reader, { type: "system" }))[0].event.note).toContain("up to 2");
    expect(await reader.verify(head)).toEqual({ count: 6, head: expect.anything() });
    await database.exec("DELETE FROM sallyport_events WHERE seq = 5");
    expect(await log.prune(SPANS.day)).toBe(2);
    expect((await reader.verify()).problem).toContain("5 has been removed");
    expect(await reader.series("outcome", SPANS.day, 0)).toHaveLength(1);
  });

  test("a batch that is tried again after an unheard commit is written once", async () => {
    const { address, reader } = await open();
    const writer = closing(new AuditWriter(address));
    for (const batch of [0, 0, 1]) await writer.append(batch, [JSON.stringify(call({ time: 1 }))]);
    expect(await numbers(reader, {})).toEqual([2, 1]);
  });

  test("processes that start together make the tables once", async () => {
    const { address, database } = await newDatabase();
    await Promise.all(Array.from({ length: 6 }, () => closing(new AuditWriter(address)).open()));
    expect(await closing(database).all("SELECT * FROM sallyport_chain")).toHaveLength(1);
  });

  test("a migration keeps the events, one that fails changes nothing, and an older release refuses the result", async () => {
    const { address, database, reader } = await open(six());
    await reader.open();
    const next = () => "ALTER TABLE sallyport_events ADD COLUMN region TEXT";
    await expect(migrate(database, [...MIGRATIONS, next, () => "NOT SQL"])).rejects.toThrow();
    await migrate(database, [...MIGRATIONS, next]);
    expect(await database.all("SELECT region FROM sallyport_events")).toHaveLength(6);
    expect((await reader.verify()).problem).toBeUndefined();
    await expect(openAuditLog(address)).rejects.toThrow("a later release wrote it");
  });
}

describe("in SQLite", () => {
  logContract(async () => {
    const file = join(workspace().folder, "audit.db");
    return { address: `sqlite:${file}`, database: await openSqlite(file) };
  });
});

describeWith("initdb", "in PostgreSQL", () => {
  let server;
  beforeAll(async () => {
    server = await startPostgres();
  }, 60_000);
  afterAll(() => server.close());
  logContract(async () => {
    const database = await openPostgres(server.url);
    await database.exec("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    return { address: server.url, database };
  });
});

test("while nothing can be written the queue stays bounded, and afterwards the log says what was lost", async () => {
  const written = [];
  let isDown = true;
  const append = async (_, texts) => {
    if (isDown) throw new SallyportError("UNAVAILABLE", "down");
    written.push(...texts);
  };
  const log = new AuditLog({ append, close: async () => {} });
  await expect(log.record(denied())).rejects.toThrow("down");
  for (let index = 0; index < 25_000; index++) log.record(call());
  expect([log.queued, log.dropped]).toEqual([20_000, 5001]);
  expect(() => log.assertReady()).toThrow("down");
  isDown = false;
  await vi.waitFor(() => log.assertReady(), 5000);
  await log.close();
  expect(written).toHaveLength(20_001);
  expect(written.at(-1)).toContain("5001 events were lost");
});

test("a log that is behind refuses work from the number of events that it names", () => {
  const log = new AuditLog({ append: () => new Promise(() => {}) });
  for (let index = 1; index < 10_000; index++) log.record(call());
  log.assertReady();
  log.record(call());
  expect(() => log.assertReady()).toThrow(/\b10000 events/);
});
