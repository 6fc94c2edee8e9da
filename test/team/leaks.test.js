import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { RecordCodec } from "../../src/stores/record-codec.ts";
import { converse, SURFACES } from "../gateway/support/clients.js";
import { failing, saying } from "../gateway/support/replies.js";
import { openModel } from "../gateway/support/rig.js";
import { githubToken } from "../support/samples.js";
import { describeWith, startRedis } from "../support/services.js";
import { KEY, withRedis } from "../support/stores.js";
import { ADMIN, eventually, openTeam, running } from "./support.js";

const PLANTED = ["ida.planted@example.org", githubToken, "4242424242424242"];
/** Only the sentence that it first appears in shows what this is. */
const PHONE = "4155550132";
const PROVIDER_KEY = "a-provider-key-of-no-known-form";

/** Puts the value wherever a client or a model can put text. */
async function plant(gateway, model, value, mode) {
  const text = `Call ${PHONE}, or use ${value} for it`;
  const input = {
    [value]: value,
    url: `https://other.example/${value}`,
    command: `echo ${value} | sudo tee /etc/${value}`,
  };
  const headers = { "x-sallyport-run": value, "x-sallyport-agent": value, "user-agent": value };
  const calls = [value, "look", `dial ${PHONE}`, `unknown ${value}`].map((name, id) => ({
    id: `call_${id}`,
    name,
    input,
  }));
  const tools = [{ name: value, description: value }, { name: "look" }, { name: `dial ${PHONE}` }];
  for (const surface of SURFACES) {
    model.respond = saying({ text, calls: [...calls, { id: "cut", name: value, input: `{${value}` }] });
    const talk = converse(gateway.url, { ...surface, headers, tools, model: value, apiKey: PROVIDER_KEY });
    await talk.say(text);
    model.respond = failing(400, {}, text);
    await expect(talk.say(text)).rejects.toThrow();
  }
  await gateway.chat(`forbidden ${value}`, headers);
  await gateway.call(`/v1/${value}?${value}`, { [value]: value });
  await gateway.call("/v1/chat/completions", {
    model: value,
    messages: [{ role: value, [value]: "forbidden" }],
    stream: value,
  });
  await gateway.call("/v1/chat/completions", {
    model: value,
    messages: [{ role: "user", content: "", [value]: "forbidden" }],
  });
  await gateway.call("/sallyport/v1/scan", { id: value, runId: value, agentId: value, text });
  await gateway.call("/sallyport/v1/scan", { role: value, text });
  const schema = { properties: { [value]: { const: 1 } }, required: [`${value} too`] };
  await gateway.inspect({ runId: value, agentId: value, tool: value, toolVersion: value, input, schema });
  await gateway.inspect({ tool: "fetch", input: { url: `https://${value}.example/` } });
  await gateway.admin("playground", { text, tool: value, input });

  const asked = gateway.inspect({ runId: value, agentId: value, tool: `ask ${value}`, input: { [value]: [value] } });
  const waiting = await gateway.waiting(mode === "enforce" ? 1 : 0);
  return {
    waiting,
    answer: () => gateway.admin("answer", { id: waiting[0]?.id, approved: true, by: value }).then(() => asked),
  };
}

/** Names, values as they are kept, and values as the key opens them. A vault is sealed again, with its caller's key. */
function contentsOf(server) {
  const codec = new RecordCodec(KEY);
  return withRedis(server, async (redis) => {
    const names = (await redis.keys("*")).filter((name) => !/^sallyport:(?:turn:|key-check)/.test(name));
    const values = await redis.mget(names);
    for (const name of names) expect(await redis.pttl(name), name).not.toBe(-1);
    return names.map((name, index) => [name, values[index], values[index] && codec.unseal(name, values[index])]);
  });
}

describeWith("redis-server", "values planted in every input", () => {
  test.each(["enforce", "shadow"])(
    "reach no log, metric, span, audit row, webhook or Redis value, in %s mode",
    async (mode) => {
      const [redis, hook] = [await running(startRedis()), await openModel()];
      hook.respond = (_, response) => response.end();
      const policy = {
        mode,
        store: redis.url,
        approvals: { wait: true, webhook: hook.url },
        budgets: { key: { maxTokens: 1e9 } },
        tools: { ask: ["ask *"] },
        scanners: { banSubstrings: { values: ["forbidden"] } },
        airlock: { rules: { "secret-in-call": "allow" }, exfiltration: { allowDomains: ["example.com"] } },
      };
      const team = await openTeam(policy, { NODE_OPTIONS: `--import=${resolve("test/team/print-spans.js")}` });
      const gateway = await team.serve("--log", "json-all");
      const emitted = { redis: [], console: [] };
      for (const value of PLANTED) {
        const { waiting, answer } = await plant(gateway, team.model, value, mode);
        emitted.console.push(waiting);
        emitted.redis.push(await contentsOf(redis));
        await answer();
      }
      await eventually(() => expect(hook.log.length).toBe(mode === "enforce" ? PLANTED.length : 0));
      for (const path of ["events", "overview", "shadow", "coverage"]) emitted.console.push(await gateway.admin(path));
      emitted.metrics = await (await fetch(`${gateway.url}/metrics`)).text();
      await gateway.stop();
      emitted.log = gateway.output;
      emitted.webhook = hook.log.map(({ body }) => body);
      emitted.audit = team.events();
      emitted.files = readdirSync(team.state).map((file) => readFileSync(join(team.state, file), "latin1"));

      expect(emitted.log).toContain('"span":"sallyport.call"');
      expect(emitted.metrics).toContain('sallyport_findings_total{direction="input",type="EMAIL"}');
      expect(emitted.audit.length).toBeGreaterThan(100);
      expect(new Set(emitted.redis.flat().map(([name]) => name.split(":")[1]))).toContain("vault");
      for (const [place, contents] of Object.entries(emitted)) {
        const text = JSON.stringify(contents).toLowerCase();
        for (const value of [...PLANTED, "ida.planted", PHONE, PROVIDER_KEY, KEY, ADMIN]) {
          const at = text.indexOf(value.toLowerCase());
          expect(at < 0 ? "" : text.slice(Math.max(at - 200, 0), at + 100), place).toBe("");
        }
      }
      expect(team.events("--run", PLANTED[0]).length).toBeGreaterThan(10);
    },
  );
});
