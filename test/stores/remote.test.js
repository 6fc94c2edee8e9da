import { statSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { MemoryStore } from "../../src/core/memory-store.ts";
import { RecordKey } from "../../src/core/store.ts";
import { failureOf } from "../../src/stores/failures.ts";
import { openStore } from "../../src/stores/index.ts";
import { SqliteStore } from "../../src/stores/sqlite-store.ts";
import { workspace } from "../support/cli.js";
import { describeWith, startRedis } from "../support/services.js";
import { KEY, startCluster, storeAt, withRedis } from "../support/stores.js";
import { running } from "../team/support.js";

const keyOf = (id, kind = "pin") => new RecordKey(kind, "team", id);
const read = (store, key) => store.update([key], ([record]) => record.value);
const write = (store, key, value, lifeMs = 60_000) =>
  store.update([key], ([record], now) => void Object.assign(record, { value, expiresAt: now + lifeMs }));

describeWith("redis-server", "Redis", () => {
  test("an update is one round trip, and a burst on one record shares it", async () => {
    const store = await storeAt((await running(startRedis())).url);
    const swap = vi.spyOn(store.redis, "swap");
    for (let turn = 0; turn < 5; turn++) await write(store, keyOf("hot"), turn);
    expect(swap).toHaveBeenCalledTimes(5);
    await Promise.all(Array.from({ length: 200 }, (_, turn) => write(store, keyOf("hot"), turn)));
    expect(swap).toHaveBeenCalledTimes(6);
  });

  test("a record expires unless it is meant to last, and one that is moved or forged is refused", async () => {
    const server = await running(startRedis());
    const store = await storeAt(server.url);
    await write(store, keyOf("a", "run"), 1);
    await write(store, keyOf("a"), 2, Infinity);
    await withRedis(server, async (redis) => {
      const [pin, run] = (await redis.keys("*{*")).sort();
      expect([await redis.pttl(pin), (await redis.pttl(run)) > 0]).toEqual([-1, true]);
      await redis.set(pin, await redis.get(run));
    });
    await expect(read(store, keyOf("a"))).rejects.toThrow("changed by something other than Sallyport");
  });

  test("another key, and a policy of eviction, are warned of", async () => {
    const server = await running(startRedis());
    const warningsWith = async (key) => {
      const warnings = [];
      await (await openStore(server.url, { key, warn: (message) => warnings.push(message) })).close();
      return warnings.join();
    };
    expect([await warningsWith(KEY), await warningsWith(KEY)]).toEqual(["", ""]);
    await withRedis(server, (redis) => redis.config("SET", "maxmemory", "1gb", "maxmemory-policy", "volatile-lru"));
    expect(await warningsWith(`${KEY}!`)).toMatch(/noeviction.*another key/);
  });

  test.each([
    ["stop", "start"],
    ["freeze", "thaw"],
  ])("after a %s of a cluster's nodes an update fails, and after their %s it works", async (spoil, mend) => {
    const nodes = await startCluster();
    for (const node of nodes) onTestFinished(node.close);
    const store = await storeAt(`redis+cluster://127.0.0.1:${nodes[0].port}`);
    await write(store, keyOf("a"), 1);
    for (const node of nodes) await node[spoil]();
    for (const turn of [2, 3, 4])
      await expect(write(store, keyOf("a"), turn)).rejects.toThrow(/cannot be used: (?!it failed)/);
    for (const node of nodes) await node[mend]();
    await vi.waitFor(() => write(store, keyOf("a"), 5), 20_000);
  });

  test("while it is frozen, no more than 10,000 updates wait", async () => {
    const server = await running(startRedis());
    const store = await storeAt(server.url);
    server.freeze();
    const key = keyOf("hot");
    const results = await Promise.allSettled(Array.from({ length: 12_000 }, () => write(store, key, 1)));
    expect(results.filter(({ reason }) => reason.message.includes("updates are waiting"))).toHaveLength(2000);
    await vi.waitFor(() => expect([store.waiting.size, store.lastBatches.size]).toEqual([0, 0]));
  });
});

describe("SQLite", () => {
  const newFile = () => join(workspace().folder, "state.db");

  test("a record of the first format still opens, and a file from a later release does not", async () => {
    const file = newFile();
    new Database(file).exec(`CREATE TABLE records (name TEXT NOT NULL UNIQUE, expires_at INTEGER, value TEXT NOT NULL);
      INSERT INTO records VALUES ('sallyport:pin:{pz1Mn_vG}:opy0q-K5kwqNwXBzu_lXVW', NULL, '1.EU9X2y1u+NNQe4WixzOes30IKR7HldqKWW0o2bwMPWWKiuYgeaU4kwvD69U1HL37');
      PRAGMA user_version = 1`);
    expect(await read(await storeAt(`sqlite:${file}`, "k".repeat(32)), keyOf("old"))).toEqual({ kept: true });
    new Database(file).exec("PRAGMA user_version = 99");
    await expect(storeAt(`sqlite:${file}`)).rejects.toThrow("a later release wrote it");
  });

  test("the file is private, and past its size it forgets old vaults but no pin", async () => {
    const file = newFile();
    const store = await SqliteStore.open(file, { key: KEY }, 1_000_000);
    onTestFinished(() => store.close());
    await write(store, keyOf("first"), "kept");
    for (let index = 0; index < 2000; index++) await write(store, keyOf(`${index}`, "vault"), "x".repeat(2000));
    expect(await store.count("vault")).toBeLessThan(600);
    expect([await read(store, keyOf("first")), await read(store, keyOf("1999", "vault"))]).toEqual([
      "kept",
      "x".repeat(2000),
    ]);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test("when it is full, an update fails whole and names the cause, and works once there is room", async () => {
    const store = await storeAt(`sqlite:${newFile()}`);
    await write(store, keyOf("a"), "before");
    store.file.exec("PRAGMA max_page_count = 1");
    await expect(write(store, keyOf("a"), "x".repeat(100_000))).rejects.toThrow("it is full");
    expect(await read(store, keyOf("a"))).toBe("before");
    store.file.exec("PRAGMA max_page_count = 1000");
    await write(store, keyOf("a"), "x".repeat(100_000));
  });
});

test("the memory store bounds its vaults by size", () => {
  const [store, vault] = [new MemoryStore(), "x".repeat(2 ** 20)];
  for (let index = 0; index < 1000; index++) write(store, keyOf(`${index}`, "vault"), vault);
  expect(store.count("vault")).toBeLessThan(260);
});

test("a driver's own words are not passed on", () => {
  const error = Object.assign(new Error("duplicate key (ida@example.org)"), { code: "23505" });
  expect(failureOf("The audit log", error).message).toBe("The audit log cannot be used: it failed with 23505");
});
