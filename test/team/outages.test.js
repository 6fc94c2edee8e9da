import { join } from "node:path";
import Database from "libsql";
import pg from "pg";
import { describe, expect, test } from "vitest";
import { describeWith, startPostgres, startRedis } from "../support/services.js";
import { withRedis } from "../support/stores.js";
import { eventually, openTeam, running } from "./support.js";

const PROMISED_MS = 2000;
let serial = 0;

/**
 * Breaks a service under a gateway, and mends it. The two seconds are a promise of behaviour, kept by timers, and
 * not a measure of speed.
 */
async function expectOutage(team, { tool, cause, spoil, mend }) {
  const gateway = await team.serve();
  const inspect = () => gateway.inspect({ runId: "one", tool, input: { serial: serial++ } });
  const usual = (await inspect()).violation?.rule;
  await spoil();

  for (let wave = 0; wave < 3; wave++) {
    const started = performance.now();
    const answers = await Promise.all(Array.from({ length: 10 }, inspect));
    expect(performance.now() - started).toBeLessThan(PROMISED_MS);
    for (const { action, violation, status, error } of answers) {
      expect(action ?? status).toBeOneOf(["deny", 503]);
      expect((violation ?? error).message).toMatch(cause);
    }
  }
  await eventually(async () => expect(await gateway.call("/readyz")).toMatchObject({ status: 503 }));
  expect((await gateway.call("/healthz")).status).toBe(200);

  await mend();
  await eventually(async () => expect((await gateway.call("/readyz")).status).toBe(200));
  await eventually(async () => {
    const { status, violation } = await inspect();
    expect([status, violation?.rule]).toEqual([200, usual]);
  });
  expect(await gateway.stop()).toBe(0);
  expect(team.command("audit", "verify").status).toBe(0);
}

const STOPPED = { spoil: (server) => server.stop(), mend: (server) => server.start() };
const FROZEN = { spoil: (server) => server.freeze(), mend: (server) => server.thaw() };
const bound = ({ spoil, mend }, server) => ({ spoil: () => spoil(server), mend: () => mend(server) });

describeWith("redis-server", "with Redis", () => {
  const limit = (bytes) => (server) => withRedis(server, (redis) => redis.config("SET", "maxmemory", bytes));
  test.each([
    ["stopped", STOPPED, /Redis store cannot be used: (it refuses connections|the connection is lost)/],
    ["frozen", FROZEN, /Redis store cannot be used: it does not answer/],
    ["full", { spoil: limit(1), mend: limit(0) }, /Redis store cannot be used: it is full/],
  ])("%s, calls are refused with the cause, until it is back", async (_, fault, cause) => {
    const redis = await running(startRedis());
    await expectOutage(await openTeam({ store: redis.url }), { tool: "look", cause, ...bound(fault, redis) });
  });

  test("stopped, a request that needs no state is still served", async () => {
    const redis = await running(startRedis());
    const gateway = await (await openTeam({ store: redis.url })).serve();
    await redis.stop();
    expect((await gateway.chat("Hello")).choices[0].message.content).toBe("Fine");
  });
});

describeWith("initdb", "with PostgreSQL", () => {
  const sql = (text) => async (server) => {
    const client = new pg.Client(server.url);
    await client.connect();
    await client.query(text).finally(() => client.end());
  };
  // The server raises the error that a full disk gives.
  const FULL = {
    spoil: sql(`CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
      CREATE TRIGGER no_room BEFORE INSERT ON sallyport_events EXECUTE FUNCTION no_room()`),
    mend: sql("DROP TRIGGER no_room ON sallyport_events"),
  };
  test.each([
    ["stopped", STOPPED, /audit log cannot be used: (it refuses connections|the connection is lost)/],
    ["frozen", FROZEN, /audit log cannot be used: it does not answer/],
    ["full", FULL, /audit log cannot be used: it is full/],
  ])("%s, calls are refused with the cause, until it is back", async (_, fault, cause) => {
    const postgres = await running(startPostgres());
    const team = await openTeam({ audit: postgres.url, tools: { deny: ["drop"] } });
    await expectOutage(team, { tool: "drop", cause, ...bound(fault, postgres) });
  });

  test("stopped, the events of requests that passed are kept, and no more pass", async () => {
    const postgres = await running(startPostgres());
    const { serve, events, model } = await openTeam({ audit: postgres.url });
    const gateway = await serve();
    await postgres.stop();
    await eventually(async () => expect((await gateway.chat("Hello")).status).toBe(503));
    await postgres.start();
    await eventually(async () => expect((await gateway.chat("Hello")).status).toBe(200));
    await gateway.stop();
    expect(events("--type", "request", "--outcome", "allow")).toHaveLength(model.log.length);
  });
});

describe("with SQLite", () => {
  test.each([
    ["state.db", "look", /SQLite store cannot be used: another process keeps it locked/],
    ["audit.db", "drop", /audit log cannot be used: (another process keeps it locked|it does not answer)/],
  ])("while %s is locked, calls are refused with the cause", async (file, tool, cause) => {
    const team = await openTeam({ tools: { deny: ["drop"] } });
    let holder;
    const spoil = () => {
      holder = new Database(join(team.state, file));
      holder.exec("PRAGMA busy_timeout = 5000; BEGIN IMMEDIATE");
    };
    await expectOutage(team, { tool, cause, spoil, mend: () => holder.exec("ROLLBACK") });
  });
});

test.each([
  [{ store: "redis://user:hunter2@127.0.0.1:1" }, "The Redis store cannot be used: it refuses connections"],
  [{ audit: "postgres://user:hunter2@127.0.0.1:1/db" }, "The audit log cannot be used: it refuses connections"],
  [{ audit: "sqlite:team.json" }, "is not a database"],
  [{ store: "mysql://user:hunter2@host" }, "store: It must be redis://"],
])("%j stops the start, and says why without the password", async (policy, message) => {
  const { status, stderr } = (await openTeam(policy)).command("serve", "--port", "0");
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toContain("hunter2");
});
