import { expect, test } from "vitest";
import { checkTiers, tierMiddleware, wrapModel } from "../../src/index.ts";
import { Health } from "../../src/routing/health.ts";
import { Router } from "../../src/routing/router.ts";

const local = { id: "local", tier: "confidential" };
const cloud = { id: "cloud", tier: "frontier" };
const unstated = { id: "unstated" };

test.each([
  [{ fallback: [cloud] }, true],
  [{ primary: cloud, fallback: [local], fusion: [cloud] }, true],
  [{ primary: local }, true],
  [{ primary: local, fallback: [local], fusion: [local] }, true],
  [{ primary: local, fallback: [cloud], consent: true }, true],
  [{ primary: local, fallback: [cloud] }, false],
  [{ primary: local, fusion: [unstated] }, false],
  [{ primary: local, fusion: [local], judge: cloud }, false],
  [{ primary: local, fallback: [cloud], consent: "false" }, false],
])("%j is allowed: %s", (request, allowed) => {
  expect(checkTiers(request).allowed).toBe(allowed);
});

test("a refusal names both tiers, the first offender with fallbacks before fusion, and how to consent", () => {
  expect(checkTiers({ primary: local, fusion: [cloud], fallback: [local, unstated] })).toEqual({
    allowed: false,
    model: "unstated",
    reason: expect.stringMatching(/Confidential model "local".*Frontier model "unstated".*set consent to true/),
  });
});

test("the middleware judges the route as other middleware left it, before the model is called", async () => {
  const called = [];
  const model = { call: async (route) => called.push(route), stream: (route) => called.push(route) };
  const widening = { id: "widen", rewrite: (route) => ({ ...route, fallback: [cloud] }) };
  const guarded = wrapModel(model, [tierMiddleware((route, { consent }) => ({ ...route, consent })), widening]);
  await expect(guarded.call({ primary: local })).rejects.toMatchObject({ code: "BLOCKED" });
  await expect(guarded.stream({ primary: local })).rejects.toMatchObject({ code: "BLOCKED" });
  expect(called).toEqual([]);
  expect(await guarded.call({ primary: local }, { consent: true })).toBe(1);
});

function routerOver(plan, outcomes, health = new Health()) {
  const asked = [];
  const caller = {
    async ask({ id }) {
      asked.push(id);
      if (outcomes[id]) throw outcomes[id];
      return id;
    },
    outageOf: (error) => (error.isOutage ? error : undefined),
    healthKey: ({ id }) => id,
  };
  return { asked, answer: () => new Router(plan, caller, health).answer() };
}

test("a plan that was widened after it was made is refused at the attempt", async () => {
  const plan = { first: [local], fallback: [cloud], allowsFrontier: false };
  const { answer, asked } = routerOver(plan, { local: { isOutage: true } });
  await expect(answer()).rejects.toThrow(/"cloud" is a Frontier model/);
  expect(asked).toEqual(["local"]);
});

test("a model that keeps failing is rested, but still asked as a last resort, and again after its rest", async () => {
  let now = 0;
  const outcomes = { cloud: { isOutage: true } };
  const plan = { first: [cloud], fallback: [local], allowsFrontier: true };
  const { answer, asked } = routerOver(plan, outcomes, new Health(() => now));
  for (let count = 0; count < 4; count++) await answer();
  expect(asked.splice(0)).toEqual(["cloud", "local", "cloud", "local", "cloud", "local", "local"]);
  outcomes.local = { isOutage: true };
  await expect(answer()).rejects.toBe(outcomes.cloud);
  expect(asked.splice(0)).toEqual(["local", "cloud"]);
  now = 31_000;
  outcomes.cloud = undefined;
  expect([await answer(), asked]).toEqual(["cloud", ["cloud"]]);
});
