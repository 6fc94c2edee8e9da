import { expect, test } from "vitest";
import { saying } from "../gateway/support/replies.js";
import { EMAIL, openModel, placeholderIn } from "../gateway/support/rig.js";
import { describeWith, startPostgres, startRedis } from "../support/services.js";
import { openTeam, running } from "./support.js";

const buy = (gateways) =>
  Promise.all(
    Array.from({ length: 200 }, (_, item) =>
      gateways[item % gateways.length].inspect({ runId: "one", tool: "buy", input: { item }, estimatedCostCents: 10 }),
    ),
  );

function tally(decisions) {
  const counts = {};
  for (const name of decisions.map(({ action, violation }) => violation?.rule ?? action))
    counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

describeWith(["redis-server", "initdb"], "two gateways on one Redis and one PostgreSQL", () => {
  test("admit exactly 10 of 200 parallel calls, give the same placeholders, and write one chain", async () => {
    const [redis, postgres] = [await running(startRedis()), await running(startPostgres())];
    const airlock = { velocity: { maxCostCents: 100, windowSeconds: 600 } };
    const { serve, model, command, events } = await openTeam({ store: redis.url, audit: postgres.url, airlock });
    const gateways = await Promise.all([serve(), serve()]);
    for (const gateway of gateways) await gateway.inspect({ tool: "warm_up" });

    expect(tally(await buy(gateways))).toEqual({ allow: 10, "spend-rate": 190 });

    for (const gateway of gateways) await gateway.chat(`Write to ${EMAIL}`);
    expect(placeholderIn(model.log[1].json)).toBe(placeholderIn(model.log[0].json));

    for (const gateway of gateways) expect(await gateway.stop()).toBe(0);
    expect(events("--rule", "spend-rate")).toHaveLength(190);
    expect(new Set(events().map(({ policy }) => policy)).size).toBe(1);
    expect(command("audit", "verify")).toMatchObject({ status: 0, stdout: expect.stringContaining("206 events") });
  });

  test("need the key to be given", async () => {
    const { command } = await openTeam({ store: "redis://127.0.0.1:1" }, { SALLYPORT_KEY: undefined });
    expect(command("serve")).toMatchObject({ status: 2, stderr: expect.stringContaining("SALLYPORT_KEY") });
  });
});

test("gateways that start together on one machine share one limit and one chain", async () => {
  const { serve, command } = await openTeam(
    { airlock: { velocity: { windowSeconds: 600 } } },
    { SALLYPORT_KEY: undefined },
  );
  const gateways = await Promise.all([serve(), serve(), serve(), serve()]);
  expect(tally(await buy(gateways))).toEqual({ allow: 10, "spend-rate": 190 });
  expect(command("audit", "verify").status).toBe(0);
});

test("with no set-up, budgets, confidential marks and held vaults survive a kill", async () => {
  const [local, cloud] = [await openModel(), await openModel()];
  const { serve } = await openTeam({
    budgets: { key: { maxToolCalls: 1 } },
    upstreams: { local: { url: local.url, tier: "confidential" }, cloud: { url: cloud.url } },
    routes: { private: { primary: "local/m" }, mock: { primary: "cloud/m" } },
  });
  const headers = { "x-sallyport-run": "one" };
  const before = await serve();
  expect((await before.inspect({ tool: "look" })).action).toBe("allow");
  const { id } = await before.call("/v1/responses", { model: "private", input: `I am ${EMAIL}` }, { headers });
  await before.stop("SIGKILL");

  const after = await serve();
  expect((await after.inspect({ tool: "look" })).violation.rule).toBe("budget");
  expect((await after.chat("Sum that up", headers)).error.code).toBe("sallyport_tier_refused");
  local.respond = saying({ text: `You are ${placeholderIn(local.log[0].json)}` });
  const next = await after.call("/v1/responses", { model: "private", input: "Who am I?", previous_response_id: id });
  expect(next.output[0].content[0].text).toBe(`You are ${EMAIL}`);
});
