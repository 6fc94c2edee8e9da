import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { complete, modelSaying, replying } from "../adapters/support/model.js";
import { EMAIL, KEY, keyNumber, placeholderIn } from "../adapters/support/values.js";
import { replyFor, writeEvents } from "../gateway/support/replies.js";
import { workspace } from "../support/cli.js";
import { guardWith } from "../support/guard.js";
import { SURFACES } from "./surfaces.js";

const ENV = `PORT=3000\nTOKEN=${KEY}\n`;

describe.each(SURFACES)("$name, streamed: $streamed", ({ open, streamed, seesModel, asks }) => {
  async function start(policy = {}, { approved = false, guardOptions } = {}) {
    const space = workspace({ "app.conf": ENV, "policy.yaml": JSON.stringify(policy) });
    const path = join(space.folder, "app.conf");
    const model = await modelSaying();
    const agent = {
      model,
      heard: "",
      questions: 0,
      file: () => readFileSync(path, "utf8"),
      sent: model.sent,
      read: { calls: [{ id: "call_1", name: "read_text_file", input: { path } }] },
      rewrite: (request) => ({
        calls: [
          {
            id: "call_2",
            name: "write_file",
            input: { path, content: `PORT=4000\nTOKEN=${placeholderIn(request)}\n` },
          },
        ],
      }),
      /** Has the model take these turns. Gives the answer, and all that was said about the calls. */
      async run(prompt, ...turns) {
        if (turns.length > 0) model.respond = replying(...turns);
        agent.heard = "";
        const text = await answer(prompt);
        return { text, told: text + model.log.at(-1).body };
      },
    };
    const onText = (text) => {
      agent.heard += text;
    };
    const approve = () => ++agent.questions && approved;
    const answer = await open({
      guard: guardWith(policy, guardOptions),
      url: model.url,
      space,
      streamed,
      approve,
      onText,
    });
    return agent;
  }
  const DONE = { text: "Done" };

  test("a secret in a result is redacted, and restored into the file that it came from", async () => {
    const agent = await start();
    expect((await agent.run("Change the port", agent.read, agent.rewrite, DONE)).text).toBe("Done");
    expect(agent.file()).toBe(ENV.replace("3000", "4000"));
    expect(agent.sent()).not.toContain(KEY);
    expect(agent.questions).toBe(0);
  });

  test("a denied call does not run, and says why", async () => {
    const agent = await start({ tools: { deny: ["write_file"] } });
    expect((await agent.run("Change the port", agent.read, agent.rewrite, DONE)).told).toContain("denied-tool");
    expect([agent.file(), agent.questions]).toEqual([ENV, 0]);
  });

  test.each(asks ? [true, false] : [false])("a call that asks runs only if approved: %s", async (approved) => {
    const agent = await start({ tools: { ask: ["write_file"] } }, { approved });
    const { told } = await agent.run("Change the port", agent.read, agent.rewrite, DONE);
    expect(agent.file()).toBe(approved ? ENV.replace("3000", "4000") : ENV);
    if (asks) expect(agent.questions).toBe(1);
    else expect(told).toContain("needs approval");
    expect(agent.sent()).not.toContain(KEY);
  });

  test("a result that is blocked never reaches the model", async () => {
    const agent = await start({ scanners: { banSubstrings: { values: ["PORT=3000"], direction: "input" } } });
    const { told } = await agent.run("Read it", agent.read, DONE).catch(({ message }) => ({ told: message }));
    expect(told).toContain("banSubstrings");
    expect(agent.sent()).not.toContain("PORT=3000");
  });

  // A hook and an MCP proxy never see the model's side.
  if (!seesModel) return;

  test("personal data in a prompt is restored in the reply, and for nobody else", async () => {
    const agent = await start();
    const echo = (request) => ({ text: `Hello ${placeholderIn(request, "EMAIL")}, use ${keyNumber(1)}` });
    const { text } = await agent.run(`I am ${EMAIL}`, echo);
    expect(text).toBe(`Hello ${EMAIL}, use ${placeholderIn(text)}`);
    if (streamed) expect(agent.heard).toBe(text);
    expect(agent.sent()).not.toContain(EMAIL);
    const theirs = { text: placeholderIn(agent.sent(), "EMAIL") };
    expect((await agent.run("I am somebody else", theirs)).text).toBe(theirs.text);
  });

  test("a scanner that fails sends nothing", async () => {
    const scan = () => Promise.reject(new Error(`Could not read ${EMAIL}`));
    const agent = await start({}, { guardOptions: { scanners: [{ id: "broken", scan }] } });
    const { message } = await agent.run(`I am ${EMAIL}`, DONE).catch((error) => error);
    expect(message).toContain("broken");
    expect([message.includes(EMAIL), agent.model.log]).toEqual([false, []]);
  });

  test("a reply that is blocked is not delivered", async () => {
    const agent = await start({ scanners: { banSubstrings: { values: ["codename"] } } });
    const outcome = await agent.run("Hello", { text: "It is the codename Heron." }).catch(() => ({ text: "" }));
    expect(agent.model.log).toHaveLength(1);
    expect(outcome.text + agent.heard).not.toMatch(/codename|Heron/);
  });

  if (!streamed) return;

  test("wherever a stream is cut, the text is the same", async () => {
    const agent = await start();
    for (let cut = 1; cut < 26; cut++) {
      const split = (request) => {
        const text = `To ${placeholderIn(request, "EMAIL")} or [EM`;
        return { text, pieces: [text.slice(0, cut), text.slice(cut)] };
      };
      expect([(await agent.run(`I am ${EMAIL}`, split)).text, agent.heard]).toEqual(
        Array(2).fill(`To ${EMAIL} or [EM`),
      );
    }
  });

  test("a stream that breaks off releases nothing that was held", async () => {
    const agent = await start();
    agent.model.respond = complete((request, response) => {
      const { events } = replyFor({ text: "", pieces: [`Good morning. Use ${KEY.slice(0, 20)}`] }, request, response);
      writeEvents(response, events.slice(0, events.findIndex((each) => JSON.stringify(each).includes("morning")) + 1));
      vi.waitUntil(() => agent.heard, { timeout: 60_000 }).finally(() => response.destroy());
    });
    await expect(agent.run("Hello")).rejects.toThrow();
    expect(agent.heard).toMatch(/^Good morning\.( Use)? ?$/);
  });
});
