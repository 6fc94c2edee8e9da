// An MCP server that lists its tool late or on a late page, and has many resources or a long result.
import { setTimeout as sleep } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { fill } from "../../../test/support/random.js";
import { prose, times } from "./rig.js";

const { listingMs = 0, pages = 1, resources = 0, resultBytes = 5 } = JSON.parse(process.argv[2]);
const uris = times(resources, (index) => `notes://archive/${index}?token=${fill("ghp_{alnum:36}")}`);
const server = new Server({ name: "notes", version: "1.0.0" }, { capabilities: { tools: {}, resources: {} } });

server.setRequestHandler("tools/list", async ({ params }) => {
  if (listingMs > 0) await sleep(listingMs);
  const page = Number(params?.cursor ?? 1);
  if (page < pages) return { tools: [], nextCursor: `${page + 1}` };
  return { tools: [{ name: "look", inputSchema: { type: "object" } }] };
});
server.setRequestHandler("tools/call", () => ({ content: [{ type: "text", text: prose(resultBytes) }] }));
server.setRequestHandler("resources/list", () => ({ resources: uris.map((uri) => ({ uri, name: "note" })) }));
server.setRequestHandler("resources/read", ({ params: { uri } }) => ({
  contents: [{ uri, text: uris.includes(uri) ? "restored" : "masked" }],
}));
await server.connect(new StdioServerTransport());
