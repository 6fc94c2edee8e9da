import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { MemoryStore } from "../../src/core/memory-store.ts";
import { RecordKey } from "../../src/core/store.ts";
import { verdict } from "../support/airlock.js";
import { guardWith } from "../support/guard.js";
import { describeEachStore } from "../support/stores.js";

beforeEach(() => vi.useFakeTimers({ toFake: ["Date"] }));
afterEach(() => vi.useRealTimers());
const wait = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);

describeEachStore((newStores) => {
  let stores;
  beforeEach(async () => {
    stores = await newStores(3);
  });
  const guardOf = (policy = {}, store = stores[0]) =>
    guardWith({ ...policy, tools: { allow: ["*"], ...policy.tools } }, { store });
  let scopes = 0;
  const runOf = (policy, options) => guardOf(policy).run({ runId: "one", scope: `${scopes++}`, ...options });
  let serial = 0;
  const spend = (run, cents, tool = "buy") =>
    run.inspect({ tool, input: { serial: serial++ }, estimatedCostCents: cents });

  describe("records", () => {
    const keyOf = (id, kind = "pin", scope = "team") => new RecordKey(kind, scope, id);
    const read = (store, key) => store.update([key], ([record]) => record.value);
    const write = (store, key, value, lifeMs = Infinity) =>
      store.update([key], ([record], now) => void Object.assign(record, { value, expiresAt: now + lifeMs }));

    test("any JSON under any id is seen by every process, until it expires or is deleted", async () => {
      const value = { text: "\0 \ud800 é 😀", long: "x".repeat(100_000), none: null };
      const [brief, lasting] = [keyOf("{a} \0 \ud800"), keyOf("{a} \0 \ud801")];
      expect(await read(stores[1], brief)).toBeUndefined();
      await write(stores[0], brief, value, 60_000);
      await write(stores[0], lasting, 0);
      expect([await read(stores[1], brief), await read(stores[1], keyOf("{a} \0 \ud800", "mark"))]).toEqual([
        value,
        undefined,
      ]);
      wait(1e9);
      expect([await read(stores[1], brief), await read(stores[1], lasting)]).toEqual([undefined, 0]);
      await write(stores[2], lasting, undefined);
      expect(await read(stores[1], lasting)).toBeUndefined();
      expect(await stores[0].update([undefined], (records) => records)).toEqual([undefined]);
    });

    test("updates of overlapping records are atomic, and those of one process keep their order", async () => {
      const ids = ["a", "b", "c", "d"];
      const append = (store, entry, pair) =>
        store.update(
          pair.map((id) => keyOf(id)),
          (records) => {
            for (const record of records)
              [record.value, record.expiresAt] = [[...(record.value ?? []), entry], Infinity];
          },
        );
      const updates = [];
      for (let turn = 0; turn < 120; turn++) {
        const pair = [ids[turn % 4], ids[(turn + 1 + (turn % 3)) % 4]];
        for (const [process, store] of stores.entries()) updates.push(append(store, [process, turn], pair));
        if (turn % 7 === 0) await new Promise(setImmediate);
      }
      await Promise.all(updates);
      const lists = await Promise.all(ids.map((id) => read(stores[0], keyOf(id))));
      expect(lists.flat()).toHaveLength(2 * updates.length);
      for (const list of lists) {
        for (const process of stores.keys()) {
          const turns = list.filter(([by]) => by === process).map(([, turn]) => turn);
          expect(turns).toEqual(turns.toSorted((a, b) => a - b));
        }
      }
    });

    test("processes that never let go of one record all get their turns", async () => {
      const key = keyOf("hot", "spend");
      const turns = stores.map(() => 0);
      const add = ([record]) => {
        record.expiresAt = Infinity;
        record.value = (record.value ?? 0) + 1;
        return record.value;
      };
      await Promise.all(
        stores.map(async (store, index) => {
          do turns[index]++;
          while ((await store.update([key], add)) < 600);
        }),
      );
      expect(await read(stores[0], key)).toBe(turns.reduce((a, b) => a + b));
      expect(Math.min(...turns)).toBeGreaterThan(60);
    });
  });

  describe("velocity", () => {
    test("200 parallel calls of 10 cents, through two guards, admit exactly 10", async () => {
      const guards = stores.map((store) => guardOf({}, store));
      const decisions = await Promise.all(
        Array.from({ length: 200 }, (_, index) => spend(guards[index % 2].run({ runId: "one" }), 10)),
      );
      expect(decisions.filter(({ action }) => action === "allow")).toHaveLength(10);
      expect(new Set(decisions.map(verdict))).toEqual(new Set(["allow", "deny spend-rate"]));
    });

    test("a refused call reserves nothing, the window moves on, and runs are apart", async () => {
      const guard = guardOf();
      const run = guard.run({ runId: "one" });
      expect([await spend(run, 60), await spend(run, 50), await spend(run, 40)].map(verdict)).toEqual([
        "allow",
        "deny spend-rate",
        "allow",
      ]);
      expect(verdict(await spend(guard.run({ runId: "two" }), 100))).toBe("allow");
      expect(verdict(await spend(guard.run({ runId: "one", scope: "other" }), 100))).toBe("allow");
      wait(9.9);
      expect(verdict(await spend(run, 1))).toBe("deny spend-rate");
      wait(0.3);
      expect(verdict(await spend(run, 100))).toBe("allow");
    });

    test("record replaces the estimate, in both directions", async () => {
      const run = runOf();
      await run.record(await spend(run, 90), { costCents: 5 });
      const second = await spend(run, 90);
      expect(verdict(second)).toBe("allow");
      await run.record(structuredClone(second), { costCents: 95 });
      expect(verdict(await spend(run, 1))).toBe("deny spend-rate");
    });

    test("fractions of a cent add up", async () => {
      const run = runOf({ airlock: { velocity: { maxCostCents: 0.3 } } });
      const verdicts = [];
      for (let index = 0; index < 4; index++) verdicts.push((await spend(run, 0.1)).action);
      expect(verdicts).toEqual(["allow", "allow", "allow", "deny"]);
    });
  });

  describe("loops", () => {
    /** A call is a letter, and its result, if it has one, follows it. Returns the index of the first that is denied. */
    async function firstDenied(calls, run = runOf()) {
      for (const [index, call] of calls.split(" ").entries()) {
        const input = index % 2 ? { a: call[0], b: [1] } : { b: [1], a: call[0] };
        const decision = await run.inspect({ tool: "step", input });
        if (decision.action === "deny") return index;
        if (call.length > 1) await run.record(decision, { result: call.slice(1) });
      }
      return -1;
    }

    test.each([
      ["the same call, whatever its key order", "A A A A", 3],
      ["the same results", "A1 A1 A1 A1", 3],
      ["a cycle", "A1 B2 A1 B2 A1 B2 A1", 6],
      ["polling that progresses", "A10 A50 A90 A100 A", -1],
      ["edit, then test", "E T1 F T1 G T1 H T1", -1],
      ["a cycle in which one result changes", "A1 B1 A1 B2 A1 B3 A1 B4", -1],
    ])("%s", async (_, calls, expected) => expect(await firstDenied(calls)).toBe(expected));

    test("a user's turn resets it, and where there are none, two idle minutes do", async () => {
      const [idle, spoken] = [runOf(), runOf()];
      await spoken.input("Go");
      for (const run of [idle, spoken]) await firstDenied("A A A", run);
      wait(121);
      expect([await firstDenied("A", idle), await firstDenied("A", spoken)]).toEqual([-1, 0]);
      await spoken.input("result", { role: "tool" });
      expect(await firstDenied("A", spoken)).toBe(0);
      await spoken.input("Try again");
      expect(await firstDenied("A", spoken)).toBe(-1);
    });

    test("calls from history count", async () => {
      const run = runOf();
      await run.recall([1, 2, 3].map(() => ({ tool: "step", input: { a: "A", b: [1] }, result: "same" })));
      expect(await firstDenied("A", run)).toBe(0);
    });
  });

  describe("budgets", () => {
    test("a run's calls, cost, tokens and time", async () => {
      const calls = runOf({ budgets: { run: { maxToolCalls: 1 } } });
      expect([await spend(calls), await spend(calls)].map(verdict)).toEqual(["allow", "deny budget"]);
      expect(await calls.checkBudget()).toBeUndefined();

      const priced = runOf({ budgets: { run: { maxCostCents: 10 } }, tools: { prices: { "*": 1, buy: 6 } } });
      expect([await spend(priced), await spend(priced), await spend(priced, 4)].map(verdict)).toEqual([
        "allow",
        "deny budget",
        "allow",
      ]);

      const tokens = runOf({ budgets: { run: { maxTokens: 100 } } });
      await tokens.spend({ tokens: 100 });
      expect((await tokens.checkBudget()).message).toContain("100 tokens for the run");

      const timed = runOf({ budgets: { run: { maxSeconds: 30 } } });
      await spend(timed);
      wait(31);
      expect(verdict(await spend(timed))).toBe("deny budget");
    });

    test("a key's budget spans runs, outlives their end, and starts afresh", async () => {
      const guard = guardOf({ budgets: { key: { maxCostCents: 100, periodSeconds: 60 } } });
      const runs = Array.from({ length: 30 }, () => guard.run({ scope: "team" }));
      const decisions = await Promise.all(runs.map((run) => spend(run, 10)));
      expect(decisions.filter(({ action }) => action === "allow")).toHaveLength(10);
      for (const run of runs) await run.end();
      expect(verdict(await spend(guard.run({ scope: "team" }), 1))).toBe("deny budget");
      expect(verdict(await spend(guard.run({ scope: "other" }), 1))).toBe("allow");
      wait(61);
      expect(verdict(await spend(guard.run({ scope: "team" }), 1))).toBe("allow");
    });

    test("budget comes before ask, and a costly tool asks", async () => {
      const run = runOf({ budgets: { run: { maxToolCalls: 1 } }, tools: { ask: ["mail"], costly: ["buy"] } });
      const decisions = [await spend(run), await spend(run), await spend(run, 0, "mail")];
      expect(decisions.map(verdict)).toEqual(["allow", "ask costly-over-budget", "deny budget"]);
    });
  });

  describe("behavioural drift", () => {
    async function warmed(each, count = 30, options = { agentId: "bot" }) {
      const run = runOf({ airlock: { velocity: { enabled: false } } }, options);
      for (let index = 0; index < count; index++) await each(run);
      return run;
    }

    test("a flat baseline catches a tenfold cost, until one is approved", async () => {
      const run = await warmed((each) => spend(each, 2));
      expect([await spend(run, 0.01), await spend(run, 3), await spend(run, 20, "other")].map(verdict)).toEqual([
        "allow",
        "allow",
        "allow",
      ]);
      for (let index = 0; index < 30; index++) expect(verdict(await spend(run, 40))).toBe("ask cost-outlier");
      await run.resolve(await spend(run, 40), { approved: true, by: "ida" });
      expect(verdict(await spend(run, 40))).toBe("allow");
    });

    test("it waits for its warm-up, and needs an agent's id", async () => {
      expect(verdict(await spend(await warmed((run) => spend(run, 2), 19), 20))).toBe("allow");
      expect(verdict(await spend(await warmed((run) => spend(run, 2), 20), 20))).toBe("ask cost-outlier");
      expect(verdict(await spend(await warmed((run) => spend(run, 2), 30, {}), 20))).toBe("allow");
    });

    test.each([
      ["latencyMs", "ask latency-outlier"],
      ["costCents", "ask cost-outlier"],
    ])("a tenfold %s makes the next call ask", async (field, expected) => {
      const run = await warmed(async (each) => each.record(await spend(each), { [field]: 50 }));
      await run.record(await spend(run), { [field]: 500 });
      expect([await spend(run), await spend(run)].map(verdict)).toEqual([expected, "allow"]);
    });

    test.each([
      [{ url: "http://localhost" }, "ask refusal-rate"],
      [{ serial: "text" }, "ask schema-violation-rate"],
    ])("a burst of %j", async (input, expected) => {
      const run = await warmed((each) => spend(each));
      run.declareTools([{ name: "buy", schema: { properties: { serial: { type: "number" } } } }]);
      for (let index = 0; index < 3; index++) await run.inspect({ tool: "buy", input });
      expect(verdict(await spend(run))).toBe("allow");
      await run.inspect({ tool: "buy", input });
      expect(verdict(await spend(run))).toBe(expected);
    });
  });

  test("end clears a run", async () => {
    const guard = guardOf();
    await spend(guard.run({ runId: "one", agentId: "bot" }), 100);
    expect(await guard.stats()).toEqual({ runs: 1, records: 2 });
    await guard.run({ runId: "one" }).end();
    expect(await guard.stats()).toEqual({ runs: 0, records: 1 });
  });
});

test("with every stateful rule armed, a call is one update of the store", async () => {
  const store = new MemoryStore();
  const update = vi.spyOn(store, "update");
  const policy = {
    tools: { allow: ["*"] },
    budgets: { key: { maxTokens: 9 } },
    airlock: { exfiltration: { maxBytesPerHost: 99 } },
  };
  const run = guardWith(policy, { store }).run({ runId: "one", agentId: "bot" });
  await run.input("Go");
  expect(verdict(await run.inspect({ tool: "fetch", input: { url: "a.test" }, estimatedCostCents: 1 }))).toBe("allow");
  expect(update).toHaveBeenCalledOnce();
});

test("a store that fails denies the call, in shadow mode too, and its message is not passed on", async () => {
  const store = { update: () => Promise.reject(new Error("ida@example.org")), count: () => 0 };
  const decision = await guardWith({ mode: "shadow" }, { store }).run({ runId: "one" }).inspect({ tool: "a" });
  expect(verdict(decision)).toBe("deny inspection-failed");
  expect(JSON.stringify(decision)).not.toContain("ida");
});

test("idle runs expire, and a full store forgets idle runs but never a budget", async () => {
  const store = new MemoryStore({ capacity: 100 });
  const guard = guardWith({ tools: { allow: ["*"] }, budgets: { key: { maxToolCalls: 1 } } }, { store });
  const call = (scope) => guard.run({ scope }).inspect({ tool: "a" });
  for (let index = 0; index < 100; index++) await call(`${index}`);
  for (let index = 0; index < 1000; index++) await call("1");
  expect((await guard.stats()).runs).toBeLessThanOrEqual(100);
  expect([await call("0"), await call("new")].map(verdict)).toEqual(["deny budget", "deny inspection-failed"]);
  wait(3601);
  expect((await guard.stats()).runs).toBe(0);
});
