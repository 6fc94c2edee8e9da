import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { describe, expect, test, vi } from "vitest";
import { createKey } from "../../src/gateway/callers.ts";
import { policyOfKey, resolvePolicy } from "../../src/policy/resolve.ts";
import { parsePolicy } from "../../src/policy/yaml.ts";
import { FORMATS } from "./support/clients.js";
import { saying } from "./support/replies.js";
import { EMAIL, openGateway, openModel, placeholderIn } from "./support/rig.js";

const [ann, bob] = [createKey(), createKey()];
const keysWith = (forAnn) => ({ ann: { hash: ann.hash, ...forAnn }, bob: { hash: bob.hash } });

describe.each(Object.keys(FORMATS))("a gateway key in %s", (format) => {
  test("is needed, and reaches no upstream", async () => {
    const { model, talk, url } = await openGateway({ keys: keysWith() });
    for (const apiKey of ["guess", ann.hash])
      await expect(talk({ format, apiKey }).say("hi")).rejects.toMatchObject({ status: 401 });
    expect(model.sockets).toEqual([]);
    await talk({ format, apiKey: ann.key }).say("hi");
    await talk({ format, apiKey: "provider-key", headers: { "x-sallyport-key": ann.key } }).say("hi");
    expect(JSON.stringify(model.log)).not.toContain(ann.key);
    expect(JSON.stringify(model.log[1].headers)).toContain("provider-key");
    expect((await fetch(`${url}/healthz`)).status).toBe(200);
  });

  test("has a budget that spans requests, streamed or not, and no one else's", async () => {
    const { model, talk } = await openGateway({ keys: keysWith({ budget: { maxTokens: 200 } }) });
    const streaming = talk({ format, apiKey: ann.key, streamed: true });
    await streaming.say("hi");
    if (format === "Chat Completions") expect(streaming.received).not.toContain("usage");
    await talk({ format, apiKey: ann.key }).say("hi");
    const refusal = await talk({ format, apiKey: ann.key })
      .say("hi")
      .catch((error) => error);
    expect([refusal.status, refusal.headers.get("x-should-retry"), model.log.length]).toEqual([429, "false", 2]);
    expect((await talk({ format, apiKey: bob.key }).say("hi")).text).toBe("Fine");
  });
});

test("each key has its own policy on top of the main one, and its own placeholders", async () => {
  const policy = { extends: "strict", scanners: { banSubstrings: { values: ["falcon"] } } };
  const { model, talk } = await openGateway({
    keys: keysWith({ policy }),
    scanners: { pii: { allow: ["help@example.org"] } },
  });
  await expect(talk({ apiKey: ann.key }).say("falcon")).rejects.toMatchObject({ status: 403 });
  model.respond = saying({ text: "omar@example.org help@example.org" });
  expect((await talk({ apiKey: ann.key }).say(EMAIL)).text).toMatch(/^\[EMAIL_\w+\] help@example.org$/);
  expect((await talk({ apiKey: bob.key }).say(`falcon ${EMAIL}`)).text).toBe("omar@example.org help@example.org");
  expect(placeholderIn(model.log[0].json)).not.toBe(placeholderIn(model.log[1].json));
});

describe("parallel requests of one key", () => {
  /** Ten at once. The model answers none until each has reached it or been refused. */
  async function burst(policy) {
    const { model, talk } = await openGateway({
      keys: keysWith(),
      prices: { mock: { input: 0, output: 10_000 } },
      ...policy,
    });
    const ask = ({ key }) => talk({ apiKey: key, max_tokens: 100 }).say("hi");
    const [held, refusals] = [[], []];
    model.respond = (...exchange) => held.push(exchange);
    const asked = Array.from({ length: 10 }, () => ask(ann).catch((error) => refusals.push(error)));
    await vi.waitUntil(() => held.length + refusals.length === 10, 30_000);
    model.respond = saying({ text: "Fine" });
    const another = await ask(bob).catch((error) => error);
    for (const exchange of held) model.respond(...exchange);
    await Promise.all(asked);
    return { admitted: held.length, refusals, another, ask };
  }

  test.each([{ maxTokens: 350 }, { maxCostCents: 2.5 }])("cannot overshoot %j together", async (budget) => {
    const { admitted, refusals, another, ask } = await burst({ budgets: { key: budget } });
    expect([admitted, another.text]).toEqual([3, "Fine"]);
    expect([refusals[0].status, refusals[0].headers.get("retry-after")]).toEqual([429, "1"]);
    expect((await ask(ann)).text).toBe("Fine");
  });

  test.each([{ budgets: { key: { maxTokens: 5000 } } }, { budgets: { key: { maxTokens: 350 } }, mode: "shadow" }])(
    "all pass under %j",
    async (policy) => expect((await burst(policy)).admitted).toBe(10),
  );
});

test("a key's budget changes only what it names", () => {
  const policy = resolvePolicy({
    keys: keysWith({ budget: { maxTokens: 5 } }),
    budgets: { key: { maxCostCents: 1, periodSeconds: 60 } },
  });
  expect(policyOfKey(policy, "ann").budgets.key).toEqual({ maxTokens: 5, maxCostCents: 1, periodSeconds: 60 });
});

test("a rate limit holds against parallel requests, and across a reload", async () => {
  const policy = { keys: keysWith({ requestsPerMinute: 3 }) };
  const { model, talk, reload } = await openGateway(policy);
  const ask = ({ key }) =>
    talk({ apiKey: key })
      .say("hi")
      .catch((error) => error);
  const results = await Promise.all(Array.from({ length: 10 }, () => ask(ann)));
  expect([results.filter(({ status }) => status === 429).length, model.log.length]).toEqual([7, 3]);
  await reload(policy);
  expect(Number((await ask(ann)).headers.get("retry-after"))).toBeGreaterThan(10);
  expect((await ask(bob)).text).toBe("Fine");
});

test("a key can be held to some routes, and barred from consent", async () => {
  const { url } = await openModel();
  const { talk } = await openGateway({
    upstreams: { local: { url, tier: "confidential" }, cloud: { url } },
    routes: { mock: { primary: "local/m", fallback: ["cloud/m"] }, costly: { primary: "cloud/m" } },
    keys: keysWith({ routes: ["mock"], allowConsent: false }),
  });
  const as = ({ key }) => talk({ apiKey: key, headers: { "x-sallyport-consent-cross-tier": "true" } });
  await expect(as(ann).say("hi")).rejects.toThrow(/allows no consent/);
  await expect(as(ann).say("hi", { model: "costly" })).rejects.toMatchObject({ status: 404 });
  expect((await as(ann).client.models.list()).data.map(({ id }) => id)).toEqual(["mock"]);
  expect((await as(bob).say("hi")).text).toBe("Fine");
});

test("cached input is priced apart, and a model with no price cannot get around a cost budget", async () => {
  const prices = { mock: { input: 10_000, cachedInput: 1000, output: 50_000 } };
  const { talk, reports } = await openGateway({ prices, budgets: { key: { maxCostCents: 100 } } });
  await talk({ format: "Messages" }).say("hi");
  expect(reports[0].attempts[0].costCents).toBeCloseTo(0.6 + 0.04 + 0.5);
  await expect(talk({ model: "another" }).say("hi")).rejects.toMatchObject({ code: "sallyport_unpriced_model" });
});

test("another address than loopback needs keys", async () => {
  await expect(openGateway({}, { host: "0.0.0.0" })).rejects.toThrow(/must have keys/);
});

test("a reload may not drop the last upstream, and a failed one changes nothing", async () => {
  const upstreams = { only: { url: (await openModel()).url } };
  const { talk, reload } = await openGateway({ keys: keysWith(), upstreams });
  await expect(reload({ keys: keysWith() })).rejects.toThrow(/last upstream/);
  await expect(
    reload({ keys: keysWith(), upstreams: { only: { ...upstreams.only, apiKeyEnv: "NOT_SET_HERE" } } }),
  ).rejects.toThrow(/not set/);
  expect((await talk({ apiKey: ann.key }).say("hi")).text).toBe("Fine");
});

test("removing the last key revokes it, and does not open the gateway", async () => {
  const { talk, reload } = await openGateway({ keys: keysWith() });
  await expect(reload({})).rejects.toThrow(/last key/);
  for (const apiKey of [ann.key, "any"])
    await expect(talk({ apiKey }).say("hi")).rejects.toMatchObject({ status: 401 });
  await reload({ keys: keysWith() });
  expect((await talk({ apiKey: ann.key }).say("hi")).text).toBe("Fine");
});

test.each([
  [{ host: "Gateway.Example:443", origin: "https://gateway.example" }, 200],
  [{ origin: "http://localhost:3000" }, 200],
  [{ host: "other.example" }, 403],
  [{ host: "other.example", origin: "http://other.example" }, 403],
  [{ host: "localhost.other.example" }, 403],
  [{ origin: "http://203.0.113.9" }, 403],
  [{ origin: "null" }, 403],
])("the headers %j get status %i", async (headers, status) => {
  const { url } = await openGateway({ gateway: { allowHosts: ["gateway.example"] } });
  const [response] = await once(httpRequest(`${url}/healthz`, { headers }).end(), "response");
  expect(response.resume().statusCode).toBe(status);
});

const UPSTREAM = "upstreams:\n  local: { url: 'http://localhost:1/v1' }\n";

test.each([
  [
    `${UPSTREAM}routes:\n  a: { primary: locl/m }`,
    /:4: routes.a.primary: There is no such upstream. Did you mean "local"/,
  ],
  [`${UPSTREAM}routes:\n  a: { primary: local }`, /an upstream and a model/],
  [`${UPSTREAM}routes:\n  a: { primary: local/m, judge: local/m }`, /needs fusion/],
  ["upstreams:\n  a: { url: 'http://localhost:1', originals: true }", /Only a Confidential upstream/],
  ["upstreams:\n  a: { url: 'http://u:p@localhost:1' }", /must hold no credentials/],
  ["upstreams:\n  a: { url: 'http://localhost:1', tier: private }", /Choose from: confidential, frontier/],
  [`keys:\n  a: { hash: ${ann.key} }`, /^(?!.*sallyport_).*not the key itself/],
  [
    `keys:\n  a:\n    hash: ${ann.hash}\n    policy:\n      scaners: {}`,
    /:5: keys.a.policy.scaners: Unknown key. Did you mean "scanners"/,
  ],
  [`keys:\n  a: { hash: ${ann.hash}, policy: { gateway: {} } }`, /All keys share this section/],
  [`keys:\n  a: { hash: ${ann.hash}, routes: [b] }`, /no such route/],
  ["tiers: { confidentialTypes: [EMIAL] }", /finds no such type/],
])("a setting that cannot be honoured is an error at load: %#", (yaml, message) => {
  expect(() => parsePolicy(yaml)).toThrow(message);
});
