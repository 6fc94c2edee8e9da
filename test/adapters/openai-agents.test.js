import {
  Agent,
  handoff,
  hostedMcpTool,
  MCPServerStdio,
  OpenAIProvider,
  Runner,
  shellTool,
  tool,
  withTrace,
} from "@openai/agents";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { guardAgent, guardModel } from "../../src/adapters/openai-agents/index.ts";
import { ToolGate } from "../../src/adapters/openai-agents/tool-gate.ts";
import { workspace } from "../support/cli.js";
import { guardWith } from "../support/guard.js";
import { FILESYSTEM_SERVER } from "./support/mcp-client.js";
import { calling, modelSaying, withoutUsage } from "./support/model.js";
import { EMAIL, placeholderIn } from "./support/values.js";

const parameters = z.object({ email: z.email() });
const contact = (request) => ({ email: placeholderIn(request, "EMAIL") });
const DONE = { text: "Done" };

function runnerFor({ url }, policy = {}) {
  const modelProvider = new OpenAIProvider({ baseURL: url, apiKey: "key" });
  const guard = (agent) => guardAgent(guardWith(policy), agent, { modelProvider });
  const runner = new Runner({ tracingDisabled: true });
  return { guard, run: (agent, input = `I am ${EMAIL}`, options) => runner.run(agent, input, options) };
}

test("a run that has held back too many calls fails, and forgets none", () =>
  withTrace("many", async () => {
    const gate = new ToolGate();
    for (let id = 0; id < 10_000; id++) gate.note(id, { action: "deny", reason: "No" });
    expect(() => gate.note(10_000, { action: "deny", reason: "No" })).toThrow("can hold back 10000 calls");
  }));

test("the agents that it hands off to are guarded too, in a circle", async () => {
  const answer = (request) => ({ text: JSON.stringify(contact(request)) });
  const model = await modelSaying(calling("transfer_to_Billing", {}), answer);
  const billing = new Agent({ name: "Billing", instructions: `Bill ${EMAIL}`, outputType: parameters });
  const triage = Agent.create({ name: "Triage", handoffs: [handoff(billing)] });
  billing.handoffs = [triage];
  const { guard, run } = runnerFor(model);
  expect((await run(guard(triage))).finalOutput).toEqual({ email: EMAIL });
  expect([model.log.length, model.sent().includes(EMAIL)]).toEqual([2, false]);
});

test("the tools of an MCP server are held too", async () => {
  const { folder } = workspace();
  const server = new MCPServerStdio({ command: process.execPath, args: [FILESYSTEM_SERVER, folder] });
  await server.connect();
  onTestFinished(() => server.close());
  const model = await modelSaying(calling("list_directory", { path: folder }), DONE);
  const { guard, run } = runnerFor(model, { tools: { deny: ["list_*"] } });
  expect((await run(guard(new Agent({ name: "Clerk", mcpServers: [server] })))).finalOutput).toBe("Done");
  expect(model.log[1].body).toContain("denied-tool");
});

test("conversations that use the same call id each get their own decision, also in a clone", async () => {
  const turn = ({ input }) => (input.length > 1 ? DONE : calling("run_command", { command: input[0].content }));
  const execute = vi.fn(() => "Ran");
  const command = tool({
    name: "run_command",
    description: "",
    parameters: z.object({ command: z.string() }),
    execute,
  });
  const { guard, run } = runnerFor(await modelSaying(turn));
  const agent = guard(new Agent({ name: "Clerk" })).clone({ tools: [command] });
  await Promise.all(["rm -rf /", "ls", "rm -rf ~", "pwd"].map((text) => run(agent, text)));
  expect(execute.mock.calls.map(([input]) => input.command).sort()).toEqual(["ls", "pwd"]);
});

test.each([
  ["git reset --hard", 1, undefined],
  ["rm -rf /", 0, expect.stringMatching(/was denied/)],
])("the shell tool does not run %s", async (command, interruptions, finalOutput) => {
  const call = {
    type: "shell_call",
    id: "sh_1",
    call_id: "call_1",
    status: "completed",
    action: { commands: [command] },
  };
  const shell = { run: vi.fn() };
  const { guard, run } = runnerFor(await modelSaying({ items: [call] }));
  const result = await run(guard(new Agent({ name: "Clerk", tools: [shellTool({ shell })] })));
  expect([result.interruptions.length, shell.run.mock.calls]).toEqual([interruptions, []]);
  if (finalOutput) expect(result.finalOutput).toEqual(finalOutput);
});

test("history that the provider holds is refused, with the way out", async () => {
  const { guard, run } = runnerFor(await modelSaying(DONE));
  await expect(run(guard(new Agent({ name: "Clerk" })), "Hi", { previousResponseId: "resp_1" })).rejects.toThrow(
    /"run"/,
  );
});

const description = `Such as ${EMAIL}`;
const schema = { type: "object", properties: { to: { type: "string", description } } };
const sending = (providerData) => ({ modelSettings: { providerData } });

test.each([
  ["an output schema", { outputType: z.object({ to: z.string().describe(description) }) }],
  ["a prompt's variables", { prompt: { promptId: "pmpt_1", variables: { to: EMAIL } } }],
  ["a handoff's description", { handoffs: [new Agent({ name: "Billing", handoffDescription: description })] }],
  ["the provider's settings", sending({ safety_identifier: EMAIL, metadata: { to: EMAIL } })],
  ["the provider's format", sending({ text: { format: { type: "json_schema", name: "reply", schema } } })],
  ["an extra body", sending({ extraBody: { instructions: description } })],
  [
    "a hosted tool",
    {
      tools: [
        hostedMcpTool({ serverLabel: "notes", serverUrl: "https://example.com", serverDescription: description }),
      ],
    },
  ],
])("the text in %s is masked", async (_, settings) => {
  const model = await modelSaying({ text: '{"to":"me"}' });
  const { guard, run } = runnerFor(model);
  await run(guard(new Agent({ name: "Clerk", ...settings })), "Hello");
  expect(model.sent()).not.toContain(EMAIL);
  expect(model.sent()).toContain("[EMAIL_");
});

test("history that the provider's own settings name is refused too", async () => {
  const { guard, run } = runnerFor(await modelSaying(DONE));
  const agent = new Agent({ name: "Clerk", ...sending({ previous_response_id: "resp_1" }) });
  await expect(run(guard(agent))).rejects.toThrow(/"run"/);
});

test.each([
  ["reports no usage", false],
  ["is abandoned", true],
])("a stream that %s still counts toward the budget", async (_, leaves) => {
  const inner = withoutUsage(await modelSaying({ text: "One two three" }));
  const provider = new OpenAIProvider({ baseURL: inner.url, apiKey: "key", useResponses: false });
  const model = guardModel(guardWith({ budgets: { key: { maxTokens: 50 } } }), await provider.getModel("mock"));
  const request = {
    input: "word ".repeat(50),
    modelSettings: {},
    tools: [],
    handoffs: [],
    outputType: "text",
    tracing: false,
  };
  for await (const _event of model.getStreamedResponse(request)) if (leaves) break;
  await expect(model.getStreamedResponse(request).next()).rejects.toThrow(/50 tokens/);
});
