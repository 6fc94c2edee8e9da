import { resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { CLI } from "../../support/cli.js";

export const FILESYSTEM_SERVER = resolve("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");

/** The official client, through the proxy. With `onElicit` it can be asked, and with `roots` it has roots. */
export async function connectMcp(space, args, { modern, onElicit, roots, env } = {}) {
  const capabilities = { ...(onElicit && { elicitation: { form: {} } }), ...(roots && { roots: {} }) };
  const versionNegotiation = modern ? { mode: { pin: "2026-07-28" } } : undefined;
  const client = new Client({ name: "test", version: "1.0.0" }, { capabilities, versionNegotiation });
  if (onElicit) client.setRequestHandler("elicitation/create", ({ params }) => onElicit(params));
  if (roots)
    client.setRequestHandler("roots/list", () => ({ roots: roots.map((path) => ({ uri: `file://${path}` })) }));
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [CLI, "mcp", ...args],
    cwd: space.folder,
    env: { SALLYPORT_HOME: space.options().env.SALLYPORT_HOME, ...env },
    stderr: "pipe",
  });
  client.log = "";
  transport.stderr.on("data", (bytes) => {
    client.log += bytes;
  });
  onTestFinished(() => client.close());
  await client.connect(transport);
  client.call = async (name, input = {}) => {
    const result = await client.callTool({ name, arguments: input });
    return { ...result, text: result.content.map(({ text }) => text).join("") };
  };
  return client;
}

export const approving = (approve) => () => ({ action: "accept", content: { approve } });
