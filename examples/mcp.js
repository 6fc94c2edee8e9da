import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { cli, env, file, folder } from "./scratch-project.js";

// sallyport mcp -- mcp-server-filesystem FOLDER
const server = fileURLToPath(import.meta.resolve("@modelcontextprotocol/server-filesystem/dist/index.js"));
const args = [cli, "mcp", "--", process.execPath, server, folder];
const client = new Client({ name: "example", version: "1.0.0" });
await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" }));
const call = async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;

const content = await call("read_text_file", { path: file });
console.log(`The model sees: ${content}`);
await call("write_file", { path: file, content: content.replace("3000", "4000") });
console.log(`The file holds: ${readFileSync(file)}`);
console.log(`Into another file: ${await call("write_file", { path: `${folder}/notes.md`, content })}`);
await client.close();
