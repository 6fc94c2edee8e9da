import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { text as readText } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { fill } from "../../../../test/support/random.js";
import { command, HOME, prose, skip, start, timed } from "../rig.js";
import { wasmGuard } from "../wasm.js";

const SPEED = 10;
const RAN = /"text":"The m/;

/** The proxy, in front of a server with these settings. Gives a function that makes one request. */
async function proxy(settings, options) {
  const server = fileURLToPath(new URL("../mcp-server.js", import.meta.url));
  const child = start(["mcp", "--", process.execPath, server, JSON.stringify(settings)], options);
  const lines = createInterface(child.stdout);
  const ended = Promise.all([once(child, "exit"), readText(child.stderr)]).then(([[code], log]) => [
    `status ${code} ${log}`,
  ]);
  let id = 0;
  async function request(method, params) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    return (await Promise.race([once(lines, "line"), ended]))[0];
  }
  await request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "a", version: "1" },
  });
  return request;
}

async function callThrough(...settings) {
  const request = await proxy(...settings);
  return (await timed(() => request("tools/call", { name: "look", arguments: {} }))).slice(0, 300);
}

const event = (hook_event_name, fields) => JSON.stringify({ session_id: "one", cwd: HOME, hook_event_name, ...fields });
const hook = (input, options) => command(["hook", "claude-code"], input, options);
const FILE = { file_path: `${HOME}/notes.txt` };
const READING = { tool_name: "Read", tool_use_id: "a", tool_input: FILE };

export const cases = [
  {
    row: "A line of JSON Lines",
    limit: "64 MiB",
    far: 4,
    within: /^status 0 .*"next"/,
    past: ["Reported and skipped", /^status 2 .*line 1: it is longer than.*"next"/],
    async attempt(size) {
      const input = `{"text":"${prose(size)}"}\n{"id":"next","text":""}`;
      const printed = await timed(() => command(["scan", "--jsonl"], input));
      return printed.length < 300 ? printed : printed.slice(0, 20) + printed.slice(-60);
    },
  },
  {
    row: "An MCP message, or a hook's input",
    of: "MCP",
    limit: "64 MiB",
    far: 3,
    within: RAN,
    past: ["The proxy ends with status 2", /^status 2 .*longer than/],
    attempt: (resultBytes) => callThrough({ resultBytes }),
  },
  {
    row: "An MCP message, or a hook's input",
    of: "hook",
    limit: "64 MiB",
    far: 4,
    within: /^status 0$/,
    past: ["the hook refuses", /^status 2 .*longer than/],
    attempt(size) {
      const input = event("PostToolUse", { ...READING, tool_response: prose(size) });
      return timed(() => hook(input));
    },
  },
  {
    row: "An MCP server's list of tools",
    limit: "30 s",
    within: RAN,
    past: ["The call is refused", /did not list its tools/],
    attempt: (ms) =>
      callThrough({ listingMs: ms / SPEED }, { speed: SPEED, policy: { store: "memory", audit: "off" } }),
  },
  {
    row: "An MCP server's list of tools",
    limit: "1,000 pages",
    within: RAN,
    past: ["The call is refused", /denied/],
    attempt: (pages) => callThrough({ pages }),
  },
  {
    row: "Masked URIs that the MCP proxy remembers",
    limit: "10,000",
    far: 4,
    within: /^restored$/,
    past: ["Later ones reach the server masked", /^masked$/],
    async attempt(resources) {
      const request = await proxy({ resources });
      const { uri } = JSON.parse(await timed(() => request("resources/list"))).result.resources.at(-1);
      return JSON.parse(await request("resources/read", { uri })).result.contents[0].text;
    },
  },
  {
    row: "A hook's decision",
    limit: "45 s",
    within: /^status 0 (?!.*45 seconds).*own/,
    past: ["refused", /^status 0 .*more than 45 seconds/],
    async attempt(ms) {
      // A guard that never answers, and is given up on after that time.
      const wasm = [{ id: "own", file: await wasmGuard("(loop br 0) i32.const 0"), timeoutMs: Math.min(ms, 60_000) }];
      const options = { speed: SPEED / 2, policy: { scanners: { wasm }, stack: { timeoutMs: 60_000 } } };
      return timed(() => hook(event("UserPromptSubmit", { prompt: "Hello" }), options));
    },
  },
  {
    row: "A hook's decision",
    limit: "20 s",
    within: /^status 0$/,
    past: ["refused", /"deny".*long held/],
    async attempt(ms) {
      await hook(event("PreToolUse", READING));
      const lock = `${HOME}/hooks/lock`;
      writeFileSync(lock, String(process.pid));
      setTimeout(() => rmSync(lock), ms / (SPEED / 2));
      return timed(() => hook(event("PreToolUse", READING), { speed: SPEED / 2 }));
    },
  },
  {
    row: "A hook's session",
    limit: "30 days",
    within: /"updatedInput".*ghp_/,
    past: ["Its placeholders need approval", /"(?:ask|deny)".*placeholder/],
    async attempt(ms) {
      const masked = await hook(event("PostToolUse", { ...READING, tool_response: fill("TOKEN=ghp_{alnum:36}") }));
      const [content] = /TOKEN=\[\w+\]/.exec(masked);
      skip(ms);
      const writing = { tool_name: "Write", tool_use_id: "b", tool_input: { ...FILE, content } };
      return timed(() => hook(event("PreToolUse", writing), { speed: 1 }));
    },
  },
];
