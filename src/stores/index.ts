import { SallyportError } from "../core/errors.ts";
import { MemoryStore } from "../core/memory-store.ts";
import type { OpenStore } from "../core/store.ts";
import { REDIS_ADDRESS, STORE_FORMS, sqliteFileIn } from "../policy/team-schema.ts";
import type { StoreOptions } from "./queued-store.ts";

export type { OpenStore } from "../core/store.ts";
export { ApprovalQueue, type WaitingCall } from "./approval-queue.ts";
export { webhook } from "./webhook.ts";

/**
 * Opens `redis://…`, `rediss://…`, `redis+cluster://…`, `sqlite:FILE` or `memory`.
 *
 * @example
 * const store = await openStore("redis://localhost:6379", { key });
 * const guard = createGuard(policy, { key, store });
 */
export async function openStore(address: string, options: StoreOptions): Promise<OpenStore> {
  if (address === "memory") return Object.assign(new MemoryStore(), { close: async () => {} });
  if (REDIS_ADDRESS.test(address) && URL.canParse(address))
    return (await import("./redis-store.ts")).RedisStore.open(address, options);
  const file = sqliteFileIn(address);
  if (file !== undefined) return (await import("./sqlite-store.ts")).SqliteStore.open(file, options);
  throw new SallyportError("BAD_POLICY", `The store's address must be ${STORE_FORMS}.`);
}
