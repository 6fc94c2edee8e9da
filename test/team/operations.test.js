import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { get } from "node:http";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createKey } from "../../src/gateway/callers.ts";
import { failing } from "../gateway/support/replies.js";
import { EMAIL, openModel } from "../gateway/support/rig.js";
import { ADMIN, eventually, openTeam } from "./support.js";

test("the console's data and actions need the admin token, and metrics need a key where there are keys", async () => {
  const { key, hash } = createKey();
  const gateway = await (await openTeam({ keys: { app: { hash } } })).serve();
  const statusOf = async (path, token, method = "GET") =>
    (await fetch(gateway.url + path, { method, headers: token && { authorization: `Bearer ${token}` } })).status;
  for (const token of [undefined, key, `${ADMIN}x`]) {
    for (const path of ["status", "events", "overview", "shadow", "coverage"])
      expect(await statusOf(`/console/api/${path}`, token)).toBe(401);
    for (const path of ["playground", "answer"])
      expect(await statusOf(`/console/api/${path}`, token, "POST")).toBe(401);
  }
  expect(await Promise.all([undefined, key, ADMIN].map((token) => statusOf("/metrics", token)))).toEqual([
    401, 200, 200,
  ]);
  expect(await Promise.all(["/", "/console/", "/readyz"].map((path) => statusOf(path)))).toEqual([200, 200, 200]);
  expect(await statusOf("/v1/chat/completions", ADMIN, "POST")).toBe(401);
  for (const [path, body] of [
    ["events?from=x"],
    ["overview?range=x"],
    ["playground", { text: 1 }],
    ["playground", { tool: "" }],
    ["answer", { id: "a" }],
  ])
    expect((await gateway.admin(path, body)).status).toBe(400);
  expect(gateway.output).not.toContain(ADMIN);
});

test("a request's findings, route and consent reach the audit log, the metrics, the log and the caller's trace", async () => {
  const [local, cloud] = [await openModel(), await openModel()];
  local.respond = failing(503);
  const upstreams = { local: { url: local.url, tier: "confidential" }, cloud: { url: cloud.url } };
  const routes = { mock: { primary: "local/m", fallback: ["cloud/m"] } };
  const { serve, events } = await openTeam(
    { upstreams, routes },
    { NODE_OPTIONS: `--import=${resolve("test/team/print-spans.js")}` },
  );
  const gateway = await serve("--log", "json");
  const trace = "ab".repeat(16);
  await gateway.chat(`Write to ${EMAIL}`, {
    "x-sallyport-consent-cross-tier": "true",
    traceparent: `00-${trace}-${"cd".repeat(8)}-01`,
  });

  const attempts = [
    { model: "local/m", outcome: "503" },
    { model: "cloud/m", tier: "frontier", outcome: "answered" },
  ];
  const event = { action: "allow", route: "mock", consent: "used", attempts, findings: { input: { EMAIL: 1 } } };
  expect(events("--type", "request")).toMatchObject([{ ...event, policy: (await gateway.admin("status")).policy }]);
  const metrics = await (await fetch(`${gateway.url}/metrics`)).text();
  expect(metrics).toContain('sallyport_decisions_total{type="request",outcome="allow"} 1');
  expect(metrics).toContain('sallyport_consents_total{use="used"} 1');
  await gateway.stop();
  const lines = gateway.output.trim().split("\n").map(JSON.parse);
  expect(lines.find(({ type }) => type === "request")).toMatchObject({ level: "info", ...event });
  expect(lines.find(({ span }) => span)).toMatchObject({ span: "sallyport.request", trace, "sallyport.route": "mock" });
});

test("each line of the shadow report allows its case once the policy is enforced", async () => {
  const policy = {
    tools: { allow: ["fetch", "shell"], ask: ["mail"] },
    scanners: { banSubstrings: { values: ["forbidden"] } },
    airlock: { exfiltration: { allowDomains: ["example.com"] } },
  };
  const calls = [
    { tool: "fetch", input: { url: "https://docs.other.example/a" } },
    { tool: "fetch", input: { url: "http://wiki.corp.internal/a" } },
    { tool: "shell", input: { command: "git push --force" } },
    { tool: "mail" },
    { tool: "new_tool" },
  ];
  const { serve, folder } = await openTeam({ ...policy, mode: "shadow" });
  const gateway = await serve();
  for (const call of calls) expect((await gateway.inspect(call)).wouldBe).toBeDefined();
  await gateway.chat("forbidden");
  const cases = await eventually(async () => {
    const report = await gateway.admin("shadow");
    expect(report.cases).toHaveLength(calls.length + 1);
    return report.cases;
  });
  expect(
    cases
      .filter(({ isBroad }) => isBroad)
      .map(({ layer }) => layer)
      .sort(),
  ).toEqual(["rce", "text"]);

  const merge = (a, b) =>
    b?.constructor !== Object
      ? b
      : { ...a, ...Object.fromEntries(Object.entries(b).map(([key, value]) => [key, merge(a?.[key], value)])) };
  let tuned = policy;
  for (const { rule } of cases) {
    const { allow } = (await gateway.admin("shadow")).cases.find((each) => each.rule === rule);
    const before = (await gateway.admin("status")).policy;
    tuned = merge(tuned, parse(allow));
    writeFileSync(join(folder, "team.json"), JSON.stringify(tuned));
    await eventually(async () => expect((await gateway.admin("status")).policy).not.toBe(before));
  }
  expect((await gateway.admin("status")).mode).toBe("enforce");
  for (const call of calls) expect(await gateway.inspect(call)).toEqual({ action: "allow", status: 200 });
  expect((await gateway.chat("forbidden")).status).toBe(200);

  writeFileSync(join(folder, "team.json"), JSON.stringify({ ...tuned, audit: "off" }));
  await eventually(() => expect(gateway.output).toContain("needs a restart"));
});

test("callers with no key cannot fill the audit log, and are all counted", async () => {
  const { serve, events } = await openTeam({ keys: { app: { hash: createKey().hash } } });
  const gateway = await serve();
  await Promise.all(Array.from({ length: 250 }, () => gateway.chat("Hello")));
  expect(events("--rule", "bad_key").length).toBeGreaterThanOrEqual(100);
  expect(events("--rule", "bad_key").length).toBeLessThanOrEqual(200);
  const metrics = await fetch(`${gateway.url}/metrics`, { headers: { authorization: `Bearer ${ADMIN}` } });
  expect(await metrics.text()).toContain('rule="bad_key",outcome="deny"} 250');
});

test("a WebSocket is refused with the status that asks for plain HTTP", async () => {
  const { serve, model } = await openTeam();
  const request = get(`${(await serve()).url}/v1/responses`, {
    headers: { connection: "upgrade", upgrade: "websocket" },
  });
  const [response] = await once(request, "response");
  expect([response.resume().statusCode, model.log]).toEqual([426, []]);
});
