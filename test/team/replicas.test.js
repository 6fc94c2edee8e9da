import { expect, test } from "vitest";
import { saying } from "../gateway/support/replies.js";
import { EMAIL, openModel, placeholderIn } from "../gateway/support/rig.js";
import { describeWith, startPostgres, startRedis } from "../support/services.js";
import { openTeam, running } from "./support.js";

describeWith(["redis-server", "initdb"], "two gateways on one Redis and one PostgreSQL", () => {
  test("admit exactly 10 of 200 parallel calls, give the same placeholders, and write one chain", async () => {
    const [redis, postgres] = [await running(startRedis()), await running(startPostgres())];
    const airlock = { velocity: { maxCostCents: 100, windowSeconds: 600 } };
    const { serve, model, command, events } = await openTeam({ store: redis.url, audit: postgres.url, airlock });
    const gateways = await Promise.all([serve(), serve()]);
    for (const gateway of gateways) await gateway.inspect({ tool: "warm_up" });

    const decisions = await Promise.all(
      Array.from({ length: 200 }, (_, item) =>
        gateways[item % 2].inspect({ runId: "one", tool: "buy", input: { item }, estimatedCostCents: 10 }),
      ),
    );
    expect(decisions.filter(({ action }) => action === "allow")).toHaveLength(10);
    expect(decisions.filter(({ violation }) => violation?.rule === "spend-rate")).toHaveLength(190);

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
