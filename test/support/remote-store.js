import { setImmediate } from "node:timers/promises";

/** Keeps the contract as a store across a network does: JSON only, compare-and-set, and a wait for each trip. */
export function remoteStore() {
  const held = new Map();
  const nameOf = (key) => key && `${key.kind}:${key.name}`;
  const store = {
    updates: 0,
    count: async (kind) => [...held.keys()].filter((name) => name.startsWith(kind)).length,
    async update(keys, change) {
      store.updates++;
      const names = keys.map(nameOf);
      for (;;) {
        const seen = names.map((name) => held.get(name));
        const records = names.map((name, index) => name && JSON.parse(seen[index] ?? '{"expiresAt":0}'));
        for (const record of records) if (record?.expiresAt <= Date.now()) record.value = undefined;
        const result = change(records, Date.now());
        await setImmediate();
        if (names.some((name, index) => held.get(name) !== seen[index])) continue;
        for (const [index, name] of names.entries()) {
          if (records[index]?.value === undefined) held.delete(name);
          else held.set(name, JSON.stringify(records[index]));
        }
        return result;
      }
    },
  };
  return store;
}
