import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { shortened } from "../support/guard.js";
import { SURFACES } from "./support/clients.js";
import { failing, replyFor, saying, writeEvents } from "./support/replies.js";
import { EMAIL, openGateway, openModel, placeholderIn } from "./support/rig.js";

const CONSENT = { "x-sallyport-consent-cross-tier": "true" };
const TIERS = { local: "confidential", sealed: "confidential", cloud: "frontier", other: undefined };

/** A gateway in front of four models, each of which says its name. */
async function openRoutes(routes, { settings = {}, ...policy } = {}, options = {}) {
  const models = {};
  const upstreams = {};
  for (const [name, tier] of Object.entries(TIERS)) {
    models[name] = await openModel(name);
    upstreams[name] = { url: models[name].url, tier, ...settings[name] };
  }
  const contacted = () => Object.keys(models).filter((name) => models[name].sockets.length > 0);
  return { ...(await openGateway({ upstreams, routes, ...policy }, options)), ...models, models, upstreams, contacted };
}

describe.each(SURFACES)("$format, streamed: $streamed", (surface) => {
  test.each([
    [
      "Frontier, with any others",
      { primary: "cloud/m", fallback: ["local/m"], fusion: ["other/m"] },
      {},
      /cloud|other/,
    ],
    ["Confidential alone", { primary: "local/m" }, {}, /local/],
    ["all Confidential", { primary: "local/m", fallback: ["sealed/m"], fusion: ["sealed/m"] }, {}, /local|sealed/],
    ["Confidential, then Frontier, with consent", { primary: "local/m", fallback: ["cloud/m"] }, CONSENT, /local/],
  ])("%s passes", async (_, mock, headers, answerer) => {
    const { talk } = await openRoutes({ mock });
    expect((await talk({ ...surface, headers }).say("hi")).text).toMatch(answerer);
  });

  test("with no primary declared, a request passes", async () => {
    const { talk } = await openGateway();
    expect((await talk(surface).say("hi")).text).toBe("Fine");
  });

  test.each([
    [{ fallback: ["sealed/m", "cloud/m"], fusion: ["other/m"] }, "cloud/m"],
    [{ fusion: ["other/m"] }, "other/m"],
    [{ fusion: ["sealed/m"], judge: "cloud/m" }, "cloud/m"],
  ])("Confidential with %j and no consent is refused, and no upstream gets a byte", async (rest, offender) => {
    const { talk, contacted } = await openRoutes({ mock: { primary: "local/m", ...rest } });
    await expect(talk(surface).say("hi")).rejects.toMatchObject({
      status: 403,
      message: expect.stringMatching(`Confidential.*Frontier model \\W+${offender}.*x-sallyport-consent-cross-tier`),
    });
    expect(contacted()).toEqual([]);
  });

  test("failover gives each destination its own view, model name and key, and reports the consent", async () => {
    const settings = { local: { originals: true }, cloud: { apiKeyEnv: "CLOUD_KEY" } };
    const routes = { mock: { primary: "local/llama", fallback: ["other/x", "cloud/gpt"] } };
    const { talk, local, other, cloud, reports } = await openRoutes(
      routes,
      { settings },
      { environment: { CLOUD_KEY: "cloud-key" } },
    );
    local.respond = failing(503);
    other.respond = (_, response) => response.destroy();
    cloud.respond = saying((request) => ({ text: placeholderIn(request) }));
    const chat = talk({ ...surface, headers: { ...CONSENT, "x-goog-api-key": "caller-key" } });
    expect((await chat.say(EMAIL)).text).toBe(EMAIL);
    expect(chat.headers.get("x-sallyport-model")).toBe("cloud/gpt");
    const seen = [local, other, cloud].map(({ log: [{ json, body, headers }] }) => [
      json.model,
      body.includes(EMAIL),
      /\w+-key(?=")(?<!api-key)/.exec(JSON.stringify(Object.values(headers)))?.[0],
    ]);
    expect(seen).toEqual([
      ["llama", true, "caller-key"],
      ["x", false, undefined],
      ["gpt", false, "cloud-key"],
    ]);
    expect(JSON.stringify(cloud.log[0].headers)).not.toContain("caller-key");
    await vi.waitFor(() => expect(reports[0]).toMatchObject({ consent: "used", confidential: true }));
    expect(reports[0].attempts.map(({ outcome }) => outcome)).toEqual(["503", "upstream_failed", "answered"]);
  });

  test("the tier follows the history, and nobody else's", async () => {
    const { talk, local, cloud } = await openRoutes({
      private: { primary: "local/m" },
      public: { primary: "cloud/m" },
    });
    const tools = [{ name: "look", schema: { type: "object" } }];
    local.respond = saying((request) => ({
      text: `For ${placeholderIn(request)}`,
      calls: [{ id: "c1", name: "look", input: {} }],
    }));
    const chat = talk({ ...surface, tools });
    await chat.say(EMAIL, { model: "private" });
    await expect(chat.answer({ c1: "ok" }, { model: "public" })).rejects.toThrow(/earlier turn.*Confidential/);
    expect(cloud.sockets).toEqual([]);

    const stranger = talk({ ...surface, model: "public" });
    await stranger.say(EMAIL);
    expect((await stranger.say("summarise that")).text).toBe("cloud");
    const consenting = talk({ ...surface, model: "public", headers: CONSENT });
    expect((await consenting.send(chat.history)).text).toBe("cloud");
    await expect(talk({ ...surface, model: "public" }).send(consenting.history)).rejects.toMatchObject({ status: 403 });
  });

  test("a race gives the first good answer, and cancels the rest", async () => {
    const { talk, cloud, other, local } = await openRoutes({
      mock: { primary: "cloud/m", fusion: ["other/m", "local/m"] },
    });
    cloud.respond = () => {};
    other.respond = saying({ text: "" });
    local.respond = (...args) =>
      vi
        .waitFor(() => expect([cloud.log, other.log].flat()).toHaveLength(2))
        .then(() => saying({ text: "local" })(...args));
    expect((await talk(surface).say("hi")).text).toBe("local");
    await vi.waitFor(() => expect(cloud.sockets[0].destroyed).toBe(true));
  });

  test("a judge merges the answers, and gets no original that a Confidential model repeated", async () => {
    const routes = { mock: { primary: "other/m", fusion: ["local/m", "sealed/m"], judge: "cloud/m" } };
    const { talk, local, sealed, cloud } = await openRoutes(routes, { settings: { local: { originals: true } } });
    local.respond = saying({ text: `Draft for ${EMAIL}` });
    sealed.respond = failing(500);
    cloud.respond = saying((request) => ({ text: `Merged for ${placeholderIn(request)}` }));
    expect((await talk(surface).say(EMAIL)).text).toBe(`Merged for ${EMAIL}`);
    const { messages, input = messages } = cloud.log[0].json;
    expect(shortened(input.at(-1).content)).toMatch(/"other".*\n.*"Draft for \[EMAIL\]"/);
    expect(cloud.log[0].body).not.toContain(EMAIL);
  });
});

describe("failover", () => {
  const routes = { mock: { primary: "cloud/m", fallback: ["other/m"] } };
  const overloaded = { type: "error", error: { type: "overloaded_error", message: "Busy" } };

  test.each([
    ...[408, 429, 500, 529].map((status) => [`status ${status}`, failing(status)]),
    ["an empty reply", (_, response) => response.end()],
    ["silence", () => {}],
    ["an overload in the first event", (_, response) => writeEvents(response, [overloaded])],
  ])("follows %s", async (_, fail) => {
    const { talk, cloud } = await openRoutes(routes, { settings: { cloud: { timeoutSeconds: 0.2 } } });
    cloud.respond = fail;
    expect((await talk({ format: "Messages", streamed: true }).say("hi")).text).toBe("other");
  });

  test.each([400, 401, 403, 404])("does not follow status %i, which reaches the caller", async (status) => {
    const { talk, cloud, contacted } = await openRoutes(routes);
    cloud.respond = failing(status, {}, "Against our content policy");
    await expect(talk().say("hi")).rejects.toThrow(`${status} Against our content policy`);
    expect(contacted()).toEqual(["cloud"]);
  });

  test("does not follow a failure after the first byte", async () => {
    const { talk, cloud, contacted } = await openRoutes(routes);
    cloud.respond = (request, response) => {
      writeEvents(response, replyFor({ text: "Well, so" }, request, response).events.slice(0, 3));
      setTimeout(() => response.destroy(), 30);
    };
    await expect(talk({ streamed: true }).say("hi")).rejects.toThrow(/broke off/);
    expect(contacted()).toEqual(["cloud"]);
  });

  test("honours Retry-After, for the caller whose key it was", async () => {
    const { talk, cloud, other } = await openRoutes(routes);
    cloud.respond = failing(429, { "retry-after": "60" });
    for (const apiKey of ["one", "one", "two"]) expect((await talk({ apiKey }).say("hi")).text).toBe("other");
    expect(cloud.log.map(({ headers }) => headers.authorization)).toEqual(["Bearer one", "Bearer two"]);
    other.respond = failing(503, { "retry-after": "30" });
    await expect(talk({ apiKey: "one" }).say("hi")).rejects.toMatchObject({ status: 503 });
    const resting = await talk({ apiKey: "one" })
      .say("hi")
      .catch((error) => error);
    expect([resting.status, resting.headers.get("retry-after"), other.log.length]).toEqual([429, "30", 4]);
  });

  test("does not show the caller an upstream's key in its error", async () => {
    const settings = { cloud: { apiKeyEnv: "KEY" } };
    const { talk, cloud } = await openRoutes(routes, { settings }, { environment: { KEY: "plainword" } });
    cloud.respond = failing(401, {}, "Unknown: plainword");
    await expect(talk().say("hi")).rejects.toThrow("401 Unknown: [API_KEY]");
  });

  test("gives the caller's key only to the upstream that is marked for it", async () => {
    const { talk, cloud, other } = await openRoutes(routes, { settings: { other: { callerKey: true } } });
    cloud.respond = failing(500);
    await talk().say("hi");
    expect([cloud, other].map(({ log }) => log[0].headers.authorization)).toEqual([undefined, "Bearer caller-key"]);
  });
});

describe("beyond the table", () => {
  const routes = {
    private: { primary: "local/m" },
    public: { primary: "cloud/m" },
    mixed: { primary: "cloud/m", fallback: ["local/m", "other/m", "sealed/m"] },
    locked: { primary: "local/m", fallback: ["cloud/m"], allowConsent: false },
  };

  test("content keeps a request to the Confidential models, also when they fail, and whatever the consent", async () => {
    const { talk, local, sealed, contacted } = await openRoutes(routes, { tiers: { confidentialTypes: ["EMAIL"] } });
    const ask = (model) => talk({ model, headers: CONSENT }).say(EMAIL);
    await expect(ask("public")).rejects.toThrow(/holds EMAIL/);
    local.respond = (_, response) => response.end();
    expect((await ask("mixed")).text).toBe("sealed");
    sealed.respond = failing(500);
    await expect(ask("mixed")).rejects.toMatchObject({ status: 500 });
    expect(contacted()).toEqual(["local", "sealed"]);
    expect((await talk({ model: "mixed" }).say("hi")).text).toBe("cloud");
  });

  test("the tier sticks to a named run with no history, and outlasts a reload", async () => {
    const { talk, reload, upstreams } = await openRoutes(routes);
    const inRun = (run, model) => talk({ model, headers: { "x-sallyport-run": run } }).say("hi");
    await inRun("a", "private");
    await reload({ upstreams, routes });
    await expect(inRun("a", "public")).rejects.toMatchObject({ code: "sallyport_tier_refused" });
    expect([(await inRun("a", "mixed")).text, (await inRun("b", "mixed")).text]).toEqual(["local", "cloud"]);
  });

  test("the tier follows a history that moves to another format, or loses its start", async () => {
    const { talk, local } = await openRoutes(routes);
    const long = "A finding that is worth a few words. ".repeat(8);
    local.respond = saying({ text: "Noted" }, { text: long });
    const chat = talk({ model: "private" });
    await chat.say("one");
    await chat.say("two");
    const texts = chat.history.map(({ role, content }) => ({ role, content }));
    for (const history of [texts.slice(0, 2), texts.slice(2)]) {
      const moved = talk({ format: "Messages", model: "public", system: "Be brief" });
      await expect(moved.send([...history, { role: "user", content: "Go on" }])).rejects.toMatchObject({ status: 403 });
    }
  });

  test("the tier follows a reply that is only referred to, and held history stays with its upstream", async () => {
    const { talk, local, cloud } = await openRoutes(routes);
    const id = `rs_${"7".repeat(32)}`;
    local.respond = saying({ text: "Noted", items: [{ type: "reasoning", id, summary: [] }] });
    const { reply } = await talk({ format: "Responses", model: "private" }).say("one");
    const next = (settings) => talk({ format: "Responses", model: "public", ...settings });
    await expect(next().send([{ type: "item_reference", id }])).rejects.toMatchObject({ status: 403 });
    await expect(next({ previous_response_id: reply.id }).say("two")).rejects.toMatchObject({ status: 403 });
    await expect(next({ previous_response_id: reply.id, headers: CONSENT }).say("two")).rejects.toThrow(/held by/);
    expect((await next({ previous_response_id: reply.id, headers: CONSENT, model: "mixed" }).say("two")).text).toBe(
      "Noted",
    );
    expect(cloud.sockets).toEqual([]);
  });

  test("signed reasoning from a model that saw originals is masked for a Frontier one", async () => {
    const { talk, local, cloud } = await openRoutes(routes, { settings: { local: { originals: true } } });
    local.respond = saying({
      text: "Noted",
      blocks: [{ type: "thinking", thinking: `About ${EMAIL}`, signature: "s" }],
    });
    const chat = talk({ format: "Messages", headers: CONSENT });
    await chat.say(EMAIL, { model: "private" });
    await chat.say("Go on", { model: "public" });
    expect(shortened(cloud.log[0].body)).toContain("About [EMAIL]");
  });

  test.each([false, true])(
    "a fallback's signed reasoning keeps its originals from the primary: %s",
    async (streamed) => {
      const mock = { primary: "cloud/m", fallback: ["local/m"] };
      const { talk, local, cloud } = await openRoutes({ mock }, { settings: { local: { originals: true } } });
      const secondAnswerer = async (signature) => {
        const chat = talk({ format: "Messages", streamed });
        cloud.respond = failing(503);
        local.respond = saying({
          text: "local",
          blocks: [{ type: "thinking", thinking: `About ${EMAIL}`, signature }],
        });
        await chat.say(EMAIL);
        cloud.respond = saying({ text: "cloud" });
        return (await chat.say("Go on")).text;
      };
      const answerers = [await secondAnswerer(""), await secondAnswerer("s")];
      expect(JSON.stringify(cloud.log)).not.toContain(EMAIL);
      expect(answerers).toEqual(["cloud", "local"]);
    },
  );

  test("a route can forbid consent, and an unknown model is refused", async () => {
    const { talk, contacted } = await openRoutes(routes);
    await expect(talk({ model: "locked", headers: CONSENT }).say("hi")).rejects.toThrow(/allows no consent/);
    for (const model of ["privat", "cloud/m", "constructor"])
      await expect(talk({ model }).say("hi")).rejects.toMatchObject({ status: 404, code: "sallyport_unknown_model" });
    expect(contacted()).toEqual([]);
  });

  test("without routes, a model names its upstream", async () => {
    const { talk, sealed } = await openRoutes({});
    expect((await talk({ model: "sealed/org/m" }).say("hi")).text).toBe("sealed");
    expect(sealed.log[0].json.model).toBe("org/m");
    await expect(talk().say("hi")).rejects.toThrow(/as upstream\/model/);
  });
});

test("over random routes, failures and consent, no confidential request reaches a Frontier model without consent", async () => {
  const { talk, reload, models, upstreams } = await openRoutes({});
  const names = Object.keys(TIERS);
  const name = fc.constantFrom(...names);
  const others = fc.array(name, { maxLength: 2 });
  const route = fc.record({
    primary: name,
    fallback: others,
    fusion: others,
    judge: fc.option(name),
    allowConsent: fc.boolean(),
  });
  const behaviours = {
    answers: undefined,
    fails: failing(500),
    refuses: failing(400),
    drops: (_, response) => response.destroy(),
    isEmpty: saying({ text: "" }),
  };
  const behaviour = fc.constantFrom("answers", "answers", ...Object.keys(behaviours));
  const turn = fc.record({
    route,
    consent: fc.boolean(),
    hasEmail: fc.nat(5).map((n) => n === 3),
    behaviour: fc.tuple(...names.map(() => behaviour)),
  });
  const counts = { conversations: 0, confidentialTurns: 0, crossings: 0 };
  const isConfidential = (each) => TIERS[each] === "confidential";
  const mustNotReachFrontier = [];

  async function converse(surface, isNamed, turns) {
    const id = counts.conversations++;
    const idOf = (each) => `${each}/m${id}`;
    const routes = turns.map(({ route: { primary, fallback, fusion, judge, allowConsent } }, index) => [
      `r${index}`,
      {
        primary: idOf(primary),
        fallback: fallback.map(idOf),
        fusion: fusion.map(idOf),
        allowConsent,
        judge: judge && fusion.length > 0 ? idOf(judge) : undefined,
      },
    ]);
    await reload({ upstreams, routes: Object.fromEntries(routes), tiers: { confidentialTypes: ["EMAIL"] } });
    let history = [];
    let wasConfidential = false;
    for (const [index, { route, consent, hasEmail, behaviour }] of turns.entries()) {
      for (const [at, each] of names.entries())
        models[each].respond = behaviours[behaviour[at]] ?? saying({ text: `${each} ${id}` });
      const chat = talk({
        ...surface,
        model: `r${index}`,
        headers: { ...(consent && CONSENT), ...(isNamed && { "x-sallyport-run": `run${id}` }) },
      });
      const tag = `<turn ${id}.${index}>`;
      const reply = await chat
        .send([...history, { role: "user", content: `${tag} ${hasEmail ? EMAIL : ""}` }])
        .catch((error) => error);
      if (reply instanceof Error) expect(reply.status).toBeGreaterThanOrEqual(400);
      const confidential = wasConfidential || hasEmail || isConfidential(route.primary);
      if (confidential && !(consent && route.allowConsent)) mustNotReachFrontier.push(tag);
      else if (confidential && /^(cloud|other)/.test(reply.text)) counts.crossings++;
      if (!reply.text) continue;
      history = chat.history;
      wasConfidential = confidential;
      if (confidential) counts.confidentialTurns++;
    }
    // The latest turn in a request is the one that it was sent for.
    const sent = [...models.cloud.log, ...models.other.log].map(({ body }) => body.match(/<turn [\d.]+>/g).at(-1));
    expect(sent.filter((tag) => mustNotReachFrontier.includes(tag))).toEqual([]);
  }

  const property = fc.asyncProperty(
    fc.constantFrom(...SURFACES),
    fc.boolean(),
    fc.array(turn, { minLength: 2, maxLength: 4 }),
    converse,
  );
  await fc.assert(property, { numRuns: Number(process.env.RUNS ?? 200), seed: Number(process.env.SEED ?? 1) });
  expect(counts.confidentialTurns).toBeGreaterThan(40);
  expect(counts.crossings).toBeGreaterThan(5);
}, 600_000);
