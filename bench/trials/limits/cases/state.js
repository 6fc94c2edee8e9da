import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { createGuard } from "sallyport";
import { openAuditLog } from "sallyport/audit";
import { ApprovalQueue, openStore } from "sallyport/stores";
import { HOME, prose, support, timed, times, verdict } from "../rig.js";

const ALLOWED = /^allow$/;
const KEY = "k".repeat(32);
const guardWith = (policy, options) => createGuard({ tools: { allow: ["*"] }, ...policy }, { key: KEY, ...options });
const look = async (guard, options) => verdict(await guard.run(options).inspect({ tool: "look" }));

/** Makes these calls, and approves all that wait. Gives the decision on the last. */
async function lastApproved(inputs) {
  const store = await openStore(`sqlite:${HOME}/state.db`, { key: KEY });
  const queue = new ApprovalQueue(store);
  const guard = guardWith({ tools: { ask: ["publish"] } }, { store, approver: queue.approver });
  let settled = 0;
  const decisions = [];
  for (const input of inputs) {
    decisions.push(
      guard
        .run()
        .inspect({ tool: "publish", input })
        .finally(() => settled++),
    );
    while (queue.size + settled < decisions.length) await new Promise(setImmediate);
  }
  for (const { id } of await queue.waiting()) await queue.answer(id, { approved: true, by: "Omar" });
  return verdict((await Promise.all(decisions)).at(-1));
}

/** Writes one held history and then more, up to this size, and looks for the first. */
async function firstHistoryAfter(size, store) {
  const length = 2 ** 18;
  const use = (id, change) => store.update([{ kind: "vault", scope: "", name: `0::${id}` }], change);
  for (let id = 0; id < size / length; id++) {
    const value = Buffer.alloc(length, "x").toString();
    await use(id, ([record], now) => void Object.assign(record, { value, expiresAt: now + 3_600_000 }));
  }
  return use(0, ([record]) => (record.value === undefined ? "forgotten" : "kept"));
}

export const cases = [
  {
    row: "Runs, or baselines, in the memory store",
    limit: "50,000",
    upTo: "100,000",
    far: 5,
    within: /^deny budget/,
    past: ["forgotten", ALLOWED],
    async attempt(size) {
      const guard = guardWith({ budgets: { run: { maxToolCalls: 1 } } });
      for (let index = 0; index < size; index++) await look(guard, { runId: `${index}` });
      return look(guard, { runId: "0" });
    },
  },
  {
    row: "Key budgets, or other lasting records of one kind, in the memory store",
    limit: "100,000",
    far: 3,
    within: ALLOWED,
    past: ["refused", /^deny .*100000 spend records/],
    async attempt(size) {
      const guard = guardWith({ budgets: { key: { maxToolCalls: 1 } } });
      for (let index = 1; index < size; index++) await look(guard, { scope: `${index}` });
      return look(guard, { scope: "last" });
    },
  },
  {
    row: "Held history",
    of: "memory",
    limit: "128 Mi",
    upTo: "256 Mi",
    within: /^kept$/,
    past: ["The oldest is forgotten", /^forgotten$/],
    attempt: async (size) => firstHistoryAfter(size, await openStore("memory", { key: KEY })),
  },
  {
    row: "Held history",
    limit: "1 GiB in SQLite",
    test: ["test/stores/remote.test.js", "the file is private, and past its size it forgets old vaults but no pin"],
  },
  {
    row: "Updates waiting for a store",
    limit: "10,000",
    test: ["test/stores/remote.test.js", "while it is frozen, no more than 10,000 updates wait"],
  },
  {
    row: "Updates waiting for a store",
    limit: "0.9 s",
    upTo: "1.8 s",
    within: ALLOWED,
    past: ["Refused", /^deny .*Redis.*answer/],
    async attempt(ms) {
      const redis = await (await support("support/services.js")).startRedis("--dir", HOME);
      const guard = guardWith({}, { store: await openStore(redis.url, { key: KEY }) });
      redis.freeze();
      setTimeout(redis.thaw, ms);
      return timed(() => look(guard, { runId: "task" })).finally(redis.close);
    },
  },
  {
    row: "Events waiting for the audit log",
    limit: "20,000",
    test: [
      "test/audit/log.test.js",
      "while nothing can be written the queue stays bounded, and afterwards the log says what was lost",
    ],
  },
  {
    row: "Events waiting for the audit log",
    of: "new work",
    limit: "20,000",
    scale: 0.5,
    within: ALLOWED,
    past: ["New work is refused from 10,000", /^deny .*audit log.*10000 events/],
    async attempt(size) {
      const observer = await openAuditLog(`sqlite:${HOME}/audit.db`);
      const guard = guardWith({}, { observer });
      // Nothing here waits for the event loop, so no write can end meanwhile.
      for (let index = 1; index < size; index++) await look(guard);
      return look(guard);
    },
  },
  {
    row: "A write of the audit log",
    limit: "1.4 s",
    within: ALLOWED,
    past: ["All work is refused", /^deny .*audit log/],
    async attempt(ms) {
      const observer = await openAuditLog(`sqlite:${HOME}/audit.db`);
      const guard = guardWith({ tools: { allow: ["look"] } }, { observer });
      const holder = new Database(`${HOME}/audit.db`);
      holder.exec("BEGIN IMMEDIATE");
      void sleep(ms).then(() => holder.exec("ROLLBACK"));
      await timed(() => guard.run().inspect({ tool: "unlisted" }));
      return look(guard);
    },
  },
  {
    row: "Calls waiting for approval",
    limit: "500",
    within: ALLOWED,
    past: ["Denied", /^deny .*500 calls are waiting/],
    attempt: (size) => lastApproved(times(size, (index) => ({ index }))),
  },
  {
    row: "Calls waiting for approval",
    limit: "262,144 characters",
    within: ALLOWED,
    past: ["Denied", /^deny .*262144 characters/],
    attempt: (size) => lastApproved([{ body: prose(size) }]),
  },
];
