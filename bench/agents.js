import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { median, printTable, race } from "./measure.js";
import { TEXTS } from "./texts.js";

const CLI = resolve("dist/cli.cjs");
const FILESYSTEM_SERVER = resolve("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
const ROUNDS = 25;
const CALLS = 200;

async function inFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), "sallyport-bench-"));
  try {
    await work(folder, { PATH: process.env.PATH, SALLYPORT_HOME: join(folder, "state") });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** One session, whose state grows as a real one's does. The first rounds fill the code cache, and are not counted. */
export const hook = () =>
  inFolder((cwd, env) => {
    const file_path = join(cwd, "app.js");
    const content = TEXTS.prose().slice(0, 8000);
    writeFileSync(join(cwd, "policy.yaml"), "extends: coding-agent\ntools: { deny: [WebSearch] }\n");
    const event = (hook_event_name, tool_name, tool_input, more) => ({
      hook_event_name,
      tool_name,
      tool_input,
      ...more,
    });
    const shell = (round) => event("PreToolUse", "Bash", { command: `git diff HEAD~${round} && npm test | tail` });
    const cases = [
      ["node -e 0", ["-e", "0"], () => ({})],
      ["Before a shell command", [], shell],
      ["Before a write of 8 KB", [], (round) => event("PreToolUse", "Write", { file_path, content: content + round })],
      [
        "After a read of 8 KB",
        [],
        () => event("PostToolUse", "Read", { file_path }, { tool_response: { file: { content } } }),
      ],
      ["Before a shell command, with a policy file", ["--policy", "policy.yaml"], (round) => shell(-round)],
    ];
    const times = cases.map(() => []);
    for (let round = -4; round < ROUNDS; round++) {
      for (const [index, [name, flags, eventOf]] of cases.entries()) {
        const input = JSON.stringify({ session_id: "bench", cwd, ...eventOf(round) });
        const words = index === 0 ? flags : [CLI, "hook", "claude-code", ...flags];
        const start = performance.now();
        const { status, stdout } = spawnSync(process.execPath, words, { cwd, env, input });
        if (round >= 0) times[index].push(performance.now() - start);
        if (status !== 0 || stdout.length > 0) throw new Error(`"${name}" did not pass: ${stdout}`);
      }
    }
    const medians = times.map(median);
    const rows = cases.map(([name], index) => [
      name,
      medians[index].toFixed(0),
      (medians[index] / medians[0]).toFixed(2),
    ]);
    printTable("A hook call, from start to exit", ["Event", "ms", "Times node -e 0"], rows);
  });

/** The official client and filesystem server, with the proxy between them and without. */
export const mcp = () =>
  inFolder(async (cwd, env) => {
    const paths = Array.from({ length: 20 }, (_, index) => join(cwd, `${index}.txt`));
    for (const [index, path] of paths.entries())
      writeFileSync(path, TEXTS.prose().slice(index * 1000, (index + 1) * 1000));
    const connect = async (args) => {
      const client = new Client({ name: "bench", version: "1" });
      await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env, stderr: "ignore" }));
      await client.listTools();
      return client;
    };
    const server = [FILESYSTEM_SERVER, cwd];
    const clients = [await connect(server), await connect([CLI, "mcp", "--", process.execPath, ...server])];
    const reader = (client) => async () => {
      for (let call = 0; call < CALLS; call++) {
        const result = await client.callTool({
          name: "read_text_file",
          arguments: { path: paths[call % paths.length] },
        });
        if (result.isError) throw new Error(result.content[0].text);
      }
    };
    for (let round = 0; round < 10; round++) for (const client of clients) await reader(client)();
    const [direct, proxied] = await race(CALLS, ...clients.map(reader));
    await Promise.all(clients.map((client) => client.close()));
    const row = [direct, proxied, proxied - direct].map((seconds) => (seconds * 1000).toFixed(2));
    printTable("An MCP call that reads 1 KB, in ms", ["Direct", "Through the proxy", "Added"], [row]);
  });
