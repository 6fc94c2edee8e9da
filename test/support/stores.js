import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { Redis } from "ioredis";
import { afterAll, beforeAll, describe, expect, onTestFinished, vi } from "vitest";
import { MemoryStore } from "../../src/core/memory-store.ts";
import { openStore } from "../../src/stores/index.ts";
import { workspace } from "./cli.js";
import { describeWith, startRedis, startRedisNode } from "./services.js";

export const KEY = randomBytes(32).toString("hex");

/** Open until the test ends. */
export async function storeAt(address, key = KEY) {
  const store = await openStore(address, { key });
  onTestFinished(() => store.close());
  return store;
}

export async function withRedis({ url }, work) {
  const client = new Redis(url);
  try {
    return await work(client);
  } finally {
    client.disconnect();
  }
}

export async function startCluster() {
  const nodes = [await startRedisNode(), await startRedisNode()];
  const busPort = await withRedis(nodes[0], async (redis) => (await redis.config("GET", "cluster-port"))[1]);
  await withRedis(nodes[0], (redis) => redis.cluster("ADDSLOTSRANGE", 0, 8191));
  await withRedis(nodes[1], async (redis) => {
    await redis.cluster("ADDSLOTSRANGE", 8192, 16_383);
    await redis.cluster("MEET", "127.0.0.1", nodes[0].port, busPort);
  });
  for (const node of nodes) {
    const isUp = async () => expect(await withRedis(node, (redis) => redis.cluster("INFO"))).toContain("state:ok");
    await vi.waitFor(isUp, { timeout: 30_000, interval: 200 });
  }
  return nodes;
}

/**
 * Runs the tests once for each kind of store. `newStores(count)` gives that many ways into one empty store,
 * as separate processes would have.
 */
export function describeEachStore(tests) {
  const several = (address, count) => Promise.all(Array.from({ length: count }, () => storeAt(address)));
  describe("in memory", () => tests(async (count) => Array(count).fill(new MemoryStore())));
  describe("in SQLite", () => tests((count) => several(`sqlite:${join(workspace().folder, "state.db")}`, count)));
  for (const [name, scheme, start] of [
    ["in Redis", "redis", async () => [await startRedis()]],
    ["in a Redis Cluster", "redis+cluster", startCluster],
  ]) {
    describeWith("redis-server", name, () => {
      let nodes = [];
      beforeAll(async () => {
        nodes = await start();
      }, 60_000);
      afterAll(() => Promise.all(nodes.map((node) => node.close())));
      tests(async (count) => {
        for (const node of nodes) await withRedis(node, (redis) => redis.flushall());
        return several(`${scheme}://127.0.0.1:${nodes[0].port}`, count);
      });
    });
  }
}
