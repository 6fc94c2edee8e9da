import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { readVerdict } from "../../src/plugins/wasm/verdict.ts";
import { parsePolicy } from "../../src/policy/yaml.ts";
import { saying } from "../gateway/support/replies.js";
import { openGateway } from "../gateway/support/rig.js";
import { workspace } from "../support/cli.js";
import { blocksIn, looksLike } from "./snippets.js";
import { unknownWords } from "./usage.js";

const ajv = new Ajv({ strict: false, validateFormats: false });
const fitsSchema = ajv.compile(JSON.parse(readFileSync("dist/policy.schema.json", "utf8")));

test.for(blocksIn("yaml"))("the policy at $place loads, and fits the JSON Schema", ({ code }) => {
  expect(parsePolicy(code).mode).toBe("enforce");
  expect(fitsSchema(parse(code)) || fitsSchema.errors).toBe(true);
});

test.for(blocksIn("json"))("the JSON at $place is an MCP client's settings, or a guard's verdict", ({ code }) => {
  const value = JSON.parse(code);
  if (value.mcpServers) {
    for (const { command, args } of Object.values(value.mcpServers))
      expect([command, unknownWords(args)]).toEqual(["sallyport", []]);
  } else {
    const memory = Buffer.from(`size${code}`);
    memory.writeUInt32LE(memory.length - 4);
    expect(readVerdict(memory, 0, Buffer.alloc(1000))).toMatchObject(value);
  }
});

test("the messages that are quoted are those that come", async () => {
  const { stderr } = workspace({ "sallyport.yaml": "extends: default\nmode: enforce\nscaners: {}\n" }).run(["scan"]);
  const { model, post } = await openGateway({ tools: { deny: ["drop_table"] } });
  model.respond = saying({ calls: [{ id: "a", name: "drop_table", input: {} }] });
  const tools = [{ type: "function", function: { name: "drop_table" } }];
  const { choices } = await (await post("/v1/chat/completions", { model: "mock", messages: [], tools })).json();
  const messages = [stderr, choices[0].message.content];
  expect(blocksIn("text").filter(({ code }) => !messages.some((each) => looksLike(each, `…${code}`)))).toEqual([]);
});
