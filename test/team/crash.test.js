import { expect, test } from "vitest";
import { converse } from "../gateway/support/clients.js";
import { saying } from "../gateway/support/replies.js";
import { describeWith, startPostgres } from "../support/services.js";
import { openTeam, running } from "./support.js";

const KILL_AFTER_REFUSALS = 300;

async function expectNoRefusalLost(audit) {
  const policy = { audit, tools: { deny: ["drop"] }, scanners: { banSubstrings: { values: ["forbidden"] } } };
  const { serve, model, command, events } = await openTeam(policy);
  const REPLIES = {
    call: { calls: [{ id: "a", name: "drop", input: {} }] },
    unreadable: { calls: [{ id: "a", name: "drop", input: "{" }] },
    banned: { text: "This is forbidden" },
  };
  model.respond = saying(({ messages }) => REPLIES[messages[0].content] ?? { text: "Fine" });
  const gateway = await serve();
  const headersOf = (run) => ({ "x-sallyport-run": run });
  const isRefusedInReply = (content, streamed) => async (run) => {
    const reply = await converse(gateway.url, { streamed, headers: headersOf(run), tools: [{ name: "drop" }] }).say(
      content,
    );
    return reply.stop === "blocked" || reply.text.includes("was denied");
  };
  const ways = [
    async (run) => (await gateway.inspect({ agentId: run, tool: "drop" })).action === "deny",
    async (run) => (await gateway.chat("forbidden", headersOf(run))).status === 403,
    ...Object.keys(REPLIES).flatMap((content) => [false, true].map((streamed) => isRefusedInReply(content, streamed))),
  ];

  const seen = [];
  let started = 0;
  const client = async (isRefused) => {
    for (;;) {
      const run = `run-${started++}`;
      await gateway.chat("Hello");
      if (!(await isRefused(run))) continue;
      if (seen.push([run, isRefused]) === KILL_AFTER_REFUSALS) gateway.child.kill("SIGKILL");
    }
  };
  await Promise.allSettled([...ways, ...ways].map(client));

  expect(gateway.child.killed).toBe(true);
  expect(new Set(seen.map(([, way]) => way)).size).toBe(ways.length);
  const logged = new Set(events("--outcome", "deny").map(({ run, agent }) => agent ?? run));
  expect(seen.filter(([run]) => !logged.has(run))).toEqual([]);
  expect(command("audit", "verify").status).toBe(0);

  await (await serve()).inspect({ tool: "drop" });
  expect(command("audit", "verify").status).toBe(0);
}

test("after kill -9 under load, SQLite holds every refusal that a client saw", () => expectNoRefusalLost(undefined));

describeWith("initdb", "PostgreSQL", () => {
  test("holds them too", async () => expectNoRefusalLost((await running(startPostgres())).url));
});
