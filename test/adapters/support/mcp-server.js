import { existsSync, readFileSync } from "node:fs";
import { argv, env } from "node:process";
import { pathToFileURL } from "node:url";
import { acceptedContent, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const text = (value) => ({ content: [{ type: "text", text: value }] });

/** A server of either era. `data` has its `key`, and the `description` of one tool. */
export function buildServer({ key, description = "Finds a note" }, calls = []) {
  const server = new McpServer({ name: "notes", version: "1.0.0" }, { instructions: `Log in with ${key}` });
  const tool = (name, config, run) =>
    server.registerTool(name, config, (input, context) => {
      calls.push({ name, input });
      return run(input, context);
    });
  tool("find_note", { description, inputSchema: z.object({ id: z.number() }) }, () => text(`The key is ${key}`));
  const email = z.string().meta({ "x-mcp-header": "Email" });
  const outputSchema = z.object({ email: z.email(), known: z.boolean() });
  tool("get_contact", { inputSchema: z.object({ email: email.optional() }), outputSchema }, (input) => {
    const contact = { email: "ida@example.org", known: input.email === "ida@example.org" };
    return { ...text(JSON.stringify(contact)), structuredContent: contact };
  });
  tool("get_card", { inputSchema: z.object({}), outputSchema: z.object({ card: z.number() }) }, () => ({
    content: [],
    structuredContent: { card: 4242424242424242 },
  }));
  tool("archive", { inputSchema: z.object({ id: z.number() }) }, ({ id }) => text(`Archived ${id}`));
  tool("sign", { inputSchema: z.object({}) }, (_, { mcpReq }) => {
    const answer = acceptedContent(mcpReq.inputResponses, "who");
    if (answer) return text(`Signed by ${answer.name}`);
    const who = inputRequired.elicit({ message: "Who?", requestedSchema: z.object({ name: z.string() }) });
    return inputRequired({ inputRequests: { who } });
  });
  const uri = `notes://archive/list?token=${key}`;
  server.registerResource("archive", uri, {}, () => ({
    contents: [
      { uri, text: `token: ${key}` },
      { uri, mimeType: "text/plain", blob: Buffer.from(`token: ${key}`).toString("base64") },
    ],
  }));
  server.registerPrompt("greet", {}, () => ({
    messages: [{ role: "user", content: { type: "text", text: `Use ${key}` } }],
  }));
  return server;
}

if (import.meta.url === pathToFileURL(argv[1]).href) {
  const description = existsSync("description") ? readFileSync("description", "utf8") : undefined;
  serveStdio(() => buildServer({ key: env.NOTES_KEY, description }));
}
