import { readFileSync, writeFileSync } from "node:fs";
import { createOpenAI } from "@ai-sdk/openai";
import { Command, MemorySaver } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { Agent, tool as agentTool, OpenAIProvider, Runner, RunState } from "@openai/agents";
import { tool as aiTool, generateText, isStepCount, streamText } from "ai";
import { createAgent, tool as langchainTool } from "langchain";
import { onTestFinished } from "vitest";
import { z } from "zod";
import * as aiSdk from "../../src/adapters/ai-sdk/index.ts";
import { guardedFetch } from "../../src/adapters/fetch/index.ts";
import * as langchain from "../../src/adapters/langchain/index.ts";
import { guardAgent } from "../../src/adapters/openai-agents/index.ts";
import { startGateway } from "../../src/gateway/server.ts";
import { hookOf } from "../adapters/support/hosts.js";
import { approving, connectMcp, FILESYSTEM_SERVER } from "../adapters/support/mcp-client.js";
import { FORMATS } from "../gateway/support/clients.js";

// A surface takes { guard, url, space, streamed, approve, onText }, and gives a function that has an agent
// answer one prompt. Every agent has the two tools below, which the MCP filesystem server has too.

const TOOLS = [
  { name: "read_text_file", schema: z.object({ path: z.string() }), run: ({ path }) => readFileSync(path, "utf8") },
  {
    name: "write_file",
    schema: z.object({ path: z.string(), content: z.string() }),
    run: ({ path, content }) => writeFileSync(path, content) ?? "Written",
  },
];
const runTool = (name, input) => TOOLS.find((tool) => tool.name === name).run(input);

/** The loop that an application writes around a provider's own client. */
function loop(format, { url, fetch, streamed, onText }, execute = runTool) {
  const wire = FORMATS[format];
  const client = wire.connect(url.replace(/\/v1$/, ""), { apiKey: "key", maxRetries: 0, fetch });
  const tools = TOOLS.map(({ name, schema }) => wire.tool({ name, schema: z.toJSONSchema(schema) }));
  return async (prompt) => {
    const history = [{ role: "user", content: prompt }];
    for (;;) {
      const { text, calls } = await wire.ask(client, history, { model: "mock", tools }, streamed && onText);
      if (calls.length === 0) return text;
      for (const { id, name, input } of calls) history.push(wire.result(id, await execute(name, input)));
    }
  };
}

async function gateway(format, setting) {
  const { url, close } = await startGateway({ guard: setting.guard, upstream: new URL(setting.url), port: 0 });
  onTestFinished(close);
  return loop(format, { ...setting, url });
}

function vercel(api, { guard, url, streamed, approve, onText }) {
  const tools = Object.fromEntries(
    TOOLS.map(({ name, schema, run }) => [name, aiTool({ inputSchema: schema, execute: run })]),
  );
  const model = createOpenAI({ baseURL: url, apiKey: "key" })[api]("mock");
  const step = async (messages) => {
    // Made anew, as by a server that keeps nothing between requests.
    const settings = { ...aiSdk.guarded(guard, { model, tools }), messages, stopWhen: isStepCount(9), maxRetries: 0 };
    const result = streamed ? streamText({ ...settings, onError() {} }) : await generateText(settings);
    for await (const part of result.stream ?? []) {
      if (part.type === "error") throw part.error;
      if (part.type === "text-delta") onText(part.text);
    }
    const request = (await result.finalStep).content.find(
      (part) => part.type === "tool-approval-request" && !part.isAutomatic,
    );
    if (request === undefined) return result.text;
    const content = [
      { type: "tool-approval-response", approvalId: request.approvalId, approved: approve(request.reason) },
    ];
    return step(
      JSON.parse(JSON.stringify([...messages, ...(await result.responseMessages), { role: "tool", content }])),
    );
  };
  return (content) => step([{ role: "user", content }]);
}

function langChain(useResponsesApi, { guard, url, streamed, approve, onText }) {
  const model = new ChatOpenAI({
    model: "mock",
    apiKey: "key",
    configuration: { baseURL: url },
    maxRetries: 0,
    useResponsesApi,
  });
  const tools = TOOLS.map(({ run, ...definition }) => langchainTool(run, definition));
  const checkpointer = new MemorySaver();
  const step = async (input, config) => {
    const agent = createAgent({ model, tools, checkpointer, middleware: [langchain.guardMiddleware(guard)] });
    if (!streamed) await agent.invoke(input, config);
    else
      for await (const [chunk] of await agent.stream(input, { ...config, streamMode: "messages" }))
        if (chunk.type === "ai") onText(chunk.text);
    const { values, tasks } = await agent.graph.getState(config);
    const [request] = tasks.flatMap(({ interrupts }) => interrupts).flatMap(({ value }) => value.actionRequests);
    if (request === undefined) return values.messages.at(-1).text;
    const decisions = [{ type: approve(request.description) ? "approve" : "reject" }];
    return step(new Command({ resume: { decisions } }), config);
  };
  return (content) =>
    step({ messages: [{ role: "user", content }] }, { configurable: { thread_id: crypto.randomUUID() } });
}

function openaiAgents(useResponses, { guard, url, streamed, approve, onText }) {
  const modelProvider = new OpenAIProvider({ baseURL: url, apiKey: "key", useResponses });
  const tools = TOOLS.map(({ name, schema, run }) =>
    agentTool({ name, description: name, parameters: schema, execute: run }),
  );
  const build = () => guardAgent(guard, new Agent({ name: "Clerk", model: "mock", tools }), { modelProvider });
  const step = async (agent, input) => {
    const result = await new Runner({ tracingDisabled: true }).run(agent, input, { stream: streamed });
    if (streamed) for await (const text of result.toTextStream()) onText(text);
    await result.completed;
    if (result.interruptions.length === 0) return result.finalOutput;
    const resumed = build();
    const state = await RunState.fromString(resumed, result.state.toString());
    for (const item of state.getInterruptions()) approve() ? state.approve(item) : state.reject(item);
    return step(resumed, state);
  };
  return (prompt) => step(build(), prompt);
}

async function mcp(setting) {
  const { space, approve } = setting;
  const onElicit = ({ message }) => approving(approve(message))();
  const args = ["--policy", "policy.yaml", "--", process.execPath, FILESYSTEM_SERVER, space.folder];
  const client = await connectMcp(space, args, { onElicit });
  await client.listTools();
  return loop("Chat Completions", setting, async (name, input) => JSON.stringify(await client.call(name, input)));
}

function hooked(host, setting) {
  const hook = hookOf(setting.space, host, { flags: ["--policy", "policy.yaml"] });
  const use = (name, input) => hook.use(name, input, (given) => runTool(name, given), setting.approve);
  return loop("Chat Completions", setting, async (name, input) => (await use(name, input)).output);
}

const wholeAndStreamed = (surface) => [false, true].map((streamed) => ({ ...surface, streamed, seesModel: true }));

export const SURFACES = [
  ...Object.keys(FORMATS).flatMap((format) => [
    { name: `gateway, ${format}`, open: (setting) => gateway(format, setting) },
    { name: `fetch, ${format}`, open: (setting) => loop(format, { ...setting, fetch: guardedFetch(setting.guard) }) },
  ]),
  ...["chat", "responses"].flatMap((api) => [
    { name: `AI SDK, ${api}`, asks: true, open: (setting) => vercel(api, setting) },
    { name: `LangChain, ${api}`, asks: true, open: (setting) => langChain(api === "responses", setting) },
    { name: `OpenAI Agents, ${api}`, asks: true, open: (setting) => openaiAgents(api === "responses", setting) },
  ]),
]
  .flatMap(wholeAndStreamed)
  .concat([
    { name: "MCP proxy, filesystem server", streamed: false, asks: true, open: mcp },
    { name: "hook, Claude Code", streamed: false, asks: true, open: (setting) => hooked("claude-code", setting) },
    { name: "hook, Codex", streamed: false, open: (setting) => hooked("codex", setting) },
  ]);
