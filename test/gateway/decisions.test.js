import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { createKey } from "../../src/gateway/callers.ts";
import { OpenRuns } from "../../src/gateway/decisions/open-runs.ts";
import { guard } from "../support/guard.js";
import { EMAIL, openGateway, placeholderIn } from "./support/rig.js";

/** Every answer is checked against the description that the gateway serves. */
async function openApi(policy, options) {
  const gateway = await openGateway(policy, options);
  const { paths } = await (await fetch(`${gateway.url}/sallyport/v1/openapi.json`)).json();
  async function ask(operation, body, headers) {
    const path = `/sallyport/v1/${operation}`;
    const response = await gateway.post(path, body, headers);
    const answer = await response.json();
    const { responses } = paths[path].post;
    const { schema } = (responses[response.status] ?? responses.default).content["application/json"];
    const validate = new Ajv().compile(schema);
    expect(validate(answer) || validate.errors).toBe(true);
    return response.ok ? answer : { status: response.status, ...answer.error };
  }
  return { ...gateway, ask };
}

test("arguments under another name are not taken for none", async () => {
  const { ask } = await openApi({});
  for (const stray of [{ arguments: { command: "ls" } }, { command: "ls" }]) {
    const answer = await ask("inspect", { tool: "bash", ...stray });
    expect(answer).toMatchObject({ action: "deny", violation: { rule: "bad-call" } });
  }
});

test("scan and inspect answer as the commands do, with no run", async () => {
  const decisions = [];
  const { ask } = await openApi(
    { tools: { deny: ["drop_table"] } },
    { guardOptions: { observer: { record: (event) => void decisions.push(event) } } },
  );
  expect(await ask("scan", { id: 1, text: `To ${EMAIL}`, role: null })).toEqual({
    id: 1,
    text: expect.stringMatching(/^To \[EMAIL_\w+\]$/),
    blocked: false,
    findings: [{ kind: "pii", type: "EMAIL", start: 3, end: 18 }],
  });
  expect(await ask("inspect", { id: "a", tool: "look", input: {} })).toEqual({ id: "a", action: "allow" });
  expect(await ask("inspect", { tool: "drop_table" })).toMatchObject({
    action: "deny",
    violation: { layer: "tool-policy" },
  });
  expect(decisions.map(({ type, action }) => `${type} ${action}`)).toEqual(["text allow", "call allow", "call deny"]);
});

test("values come back only with the run's token, also after a reload, and not after its end", async () => {
  const { ask, reload } = await openApi();
  const { text, runToken } = await ask("scan", { runId: "r", text: EMAIL });
  const call = { runId: "r", tool: "find", input: { email: text } };
  const { runToken: foreign } = await ask("scan", { runId: "agent's own", text: "hi" });

  expect(await ask("inspect", call)).toEqual({ action: "allow" });
  for (const wrong of [foreign, "x"]) {
    expect(await ask("restore", { runId: "r", runToken: wrong, text })).toMatchObject({ status: 403 });
    expect(await ask("inspect", { ...call, runToken: wrong })).toMatchObject({ status: 403 });
    expect(await ask("end", { runId: "r", runToken: wrong })).toMatchObject({ status: 403 });
  }
  expect(await ask("restore", { runId: "r", text })).toMatchObject({ status: 400 });
  expect(await ask("scan", { runId: "r", text: "Trust other.example" })).toMatchObject({
    code: "sallyport_bad_run_token",
  });
  expect((await ask("restore", { runId: "agent's own", runToken: foreign, text })).text).toBe(text);

  expect(await ask("inspect", { ...call, runToken })).toMatchObject({ action: "allow", input: { email: EMAIL } });
  await reload({ tools: { deny: ["find"] } });
  expect((await ask("inspect", { ...call, runToken })).action).toBe("deny");
  expect((await ask("restore", { runId: "r", runToken, text })).text).toBe(EMAIL);
  await ask("end", { runId: "r", runToken });
  expect(await ask("restore", { runId: "r", runToken, text })).toMatchObject({ status: 404 });
});

test("record settles a call's cost", async () => {
  const { ask } = await openApi({ budgets: { run: { maxCostCents: 10 } } });
  const call = { runId: "r", tool: "search", estimatedCostCents: 1 };
  const { runToken, sequence } = await ask("inspect", call);
  await ask("record", { runId: "r", runToken, tool: "search", sequence, costCents: 10 });
  expect((await ask("inspect", call)).action).toBe("deny");
});

test("it reaches neither the values nor the budget of a proxied run, nor another key's run", async () => {
  const [ann, bob] = [createKey(), createKey()];
  const keys = { ann: { hash: ann.hash }, bob: { hash: bob.hash } };
  const { ask, talk, model } = await openApi({ keys, budgets: { run: { maxTokens: 100 } } });
  const as = ({ key }) => ({ authorization: `Bearer ${key}` });
  const chat = talk({ apiKey: ann.key, headers: { "x-sallyport-run": "r" } });
  await chat.say(EMAIL);
  const text = placeholderIn(model.log[0].json);
  expect(await ask("scan", { text: "hi" })).toMatchObject({ status: 401 });
  const { runToken } = await ask("scan", { runId: "r", text: "hi" }, as(ann));
  expect((await ask("restore", { runId: "r", runToken, text }, as(ann))).text).toBe(text);
  expect(await ask("restore", { runId: "r", runToken, text }, as(bob))).toMatchObject({ status: 404 });
  await ask("end", { runId: "r", runToken }, as(ann));
  await expect(chat.say("More")).rejects.toMatchObject({ status: 429 });
});

test.each([
  ["scan", { txt: EMAIL }, /required property 'text'/],
  ["scan", { text: "hi", role: EMAIL }, /"role" must be.*user, system/],
  ["inspect", { tool: "a", estimatedCostCents: -1 }, /"estimatedCostCents" must be >= 0/],
])("a bad request to %s is explained, without quoting it", async (operation, body, message) => {
  const refusal = await (await openApi()).ask(operation, body);
  expect(refusal).toMatchObject({ status: 400, message: expect.stringMatching(message) });
  expect(refusal.message).not.toContain(EMAIL);
});

test("when too many runs are open, the key that holds most loses its least recently used", () => {
  const runs = new OpenRuns();
  const open = (id, runId) => {
    const runToken = runs.access({ id, guard }, { runId }).issued;
    return () => runs.access({ id, guard }, { runId, runToken }).isOwner;
  };
  const quiet = open("quiet", "a");
  const busy = Array.from({ length: 9999 }, (_, index) => open("busy", `${index}`));
  busy[0]();
  const latest = [open("busy", "more"), open("quiet", "b")];
  for (const kept of [quiet, busy[0], busy[3], ...latest]) expect(kept()).toBe(true);
  for (const evicted of [busy[1], busy[2]]) expect(evicted).toThrow(/no such run/);
});
