import type { Cluster, Redis, RedisOptions } from "ioredis";
import { optionalPackage } from "./failures.ts";
import { PATIENCE_MS } from "./queued-store.ts";
import { VERSION_LENGTH } from "./record-codec.ts";

const RECONNECT_MS = 200;
/** How long a turn is kept for a replica that may have died. */
const TURN_MS = 100;

/**
 * Compare and set. KEYS has each record and then its turn. ARGV has a ticket, and for each record the version
 * that was read, the new value ("" to keep it, "-" to delete it) and its life (0 for no end).
 *
 * A writer that loses gets a ticket with the time, and claims the next turn. Only an older ticket passes a
 * claim, so the writer that has waited longest always wins its next try.
 */
const SWAP = `
local ticket, stale, outranked, writes = ARGV[1], false, false, false
local claimed = {}
for i = 1, #KEYS / 2 do
  if redis.call('GETRANGE', KEYS[2 * i - 1], 0, ${VERSION_LENGTH - 1}) ~= ARGV[3 * i - 1] then stale = true end
  if ARGV[3 * i] ~= '' then
    writes = true
    claimed[i] = redis.call('GET', KEYS[2 * i])
    if claimed[i] and (ticket == '' or claimed[i] < ticket) then outranked = true end
  end
end
if not stale and not outranked then
  for i = 1, #KEYS / 2 do
    local name, value, life = KEYS[2 * i - 1], ARGV[3 * i], ARGV[3 * i + 1]
    if value == '-' then redis.call('DEL', name)
    elseif value ~= '' and life == '0' then redis.call('SET', name, value)
    elseif value ~= '' then redis.call('SET', name, value, 'PX', life) end
    if claimed[i] == ticket then redis.call('DEL', KEYS[2 * i]) end
  end
  return false
end
if ticket == '' and writes then
  local time = redis.call('TIME')
  ticket = time[1] .. string.format('%06d', time[2])
end
local current = {}
for i = 1, #KEYS / 2 do
  current[i] = redis.call('GET', KEYS[2 * i - 1])
  if ARGV[3 * i] ~= '' and (not claimed[i] or claimed[i] >= ticket) then
    redis.call('SET', KEYS[2 * i], ticket, 'PX', ${TURN_MS})
  end
end
return {ticket, stale and 1 or 0, current}`;

/** `null` if it was written. */
export type Conflict = [ticket: string, isStale: 0 | 1, current: (string | null)[]] | null;

export type Connection = (Redis | Cluster) & {
  swap(keyCount: number, keysAndArguments: readonly (string | number)[]): Promise<Conflict>;
};

/** Nothing waits for a server that is away, and nothing is sent twice. A silent connection is dropped. */
const FAIL_FAST = {
  lazyConnect: true,
  connectTimeout: 1500,
  disconnectTimeout: 100,
  socketTimeout: PATIENCE_MS,
  commandTimeout: PATIENCE_MS,
  maxRetriesPerRequest: 0,
  autoResendUnfulfilledCommands: false,
} satisfies RedisOptions;

/** It connects when told to, and from then on reconnects by itself. */
export async function createConnection(address: string): Promise<Connection> {
  const { Cluster, Redis } = await optionalPackage("ioredis", () => import("ioredis"));
  const { protocol, hostname, port, username, password } = new URL(address);
  const again = () => RECONNECT_MS;
  const client = protocol.includes("+cluster")
    ? new Cluster([{ host: hostname.replace(/^\[|]$/g, ""), port: Number(port || 6379) }], {
        lazyConnect: true,
        enableOfflineQueue: false,
        clusterRetryStrategy: again,
        // These would send again what may have been written.
        retryDelayOnFailover: 0,
        retryDelayOnClusterDown: 0,
        redisOptions: {
          ...FAIL_FAST,
          username: decodeURIComponent(username) || undefined,
          password: decodeURIComponent(password) || undefined,
          tls: protocol.startsWith("rediss") ? {} : undefined,
        },
      })
    : new Redis(address, {
        ...FAIL_FAST,
        enableOfflineQueue: false,
        retryStrategy: again,
        // After a failover, the same name leads to the new primary.
        reconnectOnError: ({ message }) => message.includes("READONLY"),
      });
  client.defineCommand("swap", { lua: SWAP });
  return client as Connection;
}
