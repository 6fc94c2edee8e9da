import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { hookOf } from "../adapters/support/hosts.js";
import { calling, modelSaying } from "../adapters/support/model.js";
import { KEY } from "../adapters/support/values.js";
import { converse } from "../gateway/support/clients.js";
import { CLI, workspace } from "../support/cli.js";

const PASSWORD = ["vT7", "qLm2", "xR9w"].join("");
const envFile = (port, key = KEY, password = PASSWORD) =>
  `PORT=${port}\nGITHUB_TOKEN=${key}\nDATABASE_URL="postgres://app:${password}@localhost/app"\n`;

const TEST = `require("node:test")("port", () => require("node:assert").match(require("fs").readFileSync(".env", "utf8"), /^PORT=6000/));`;

function toolsIn(cwd) {
  const read = (path) => readFileSync(path, "utf8");
  return {
    Read: ({ file_path }) => ({ type: "text", file: { filePath: file_path, content: read(file_path) } }),
    Write: ({ file_path, content }) => writeFileSync(file_path, content) ?? { type: "update", content },
    Edit({ file_path, old_string, new_string }) {
      const originalFile = read(file_path);
      expect(originalFile).toContain(old_string);
      writeFileSync(file_path, originalFile.replace(old_string, new_string));
      return { originalFile, oldString: old_string, newString: new_string };
    },
    Bash: ({ command }) => promisify(execFile)("sh", ["-c", command], { cwd }),
  };
}

test.each([
  ["the hook", { hooked: true }],
  ["the gateway", { served: true }],
  ["both, each with its own vault", { hooked: true, served: true }],
  ["both, as launch sets them up", { hooked: true, served: true, launched: true }],
])("a coding agent does its work behind %s", async (_, { hooked, served, launched }) => {
  const long = "export const step = (count) => count + 1;\n".repeat(1000);
  const space = workspace({ ".env": envFile(3000), "app.test.cjs": TEST, "app.js": long });
  const devServer = createServer((_request, response) => response.end("healthy"));
  await once(devServer.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => devServer.close());
  const file_path = join(space.folder, ".env");
  const health = `http://127.0.0.1:${devServer.address().port}/health`;
  const script = [
    () => ["Read", { file_path }],
    () => ["Read", { file_path: join(space.folder, "app.js") }],
    ([key]) => [
      "Edit",
      { file_path, old_string: `3000\nGITHUB_TOKEN=${key}`, new_string: `4000\nGITHUB_TOKEN=${key}` },
    ],
    (masked) => ["Write", { file_path, content: envFile(5000, ...masked) }],
    () => ["Bash", { command: "cat .env" }],
    (masked) => ["Bash", { command: `cat > .env <<'EOF'\n${envFile(6000, ...masked)}EOF` }],
    () => ["Bash", { command: `node -e 'fetch("${health}").then((r) => r.text()).then(console.log)'` }],
    () => ["Bash", { command: "node --test app.test.cjs" }],
  ];
  const placeholders = (request) => [...new Set(JSON.stringify(request).match(/\[SECRET_[\da-f]+\]/g))];
  const turns = script.map((step, index) => (request) => calling(...step(placeholders(request)), `toolu_${index}`));
  const model = await modelSaying(...turns, { text: "Done" });
  const url = served ? (await space.serve(model.url, ["--policy", "coding-agent"])).url : model.url.replace("/v1", "");
  const hook = hookOf(space, "claude-code", {
    env: { ANTHROPIC_BASE_URL: url, SALLYPORT_GATEWAY: launched ? url : "" },
  });
  const tools = toolsIn(space.folder);
  const declared = Object.keys(tools).map((name) => ({ name, schema: { type: "object" } }));
  const talk = converse(url, { format: "Messages", streamed: true, tools: declared });

  const prompt = "Move the app to port 6000, and check that it still works";
  if (hooked) expect((await hook("UserPromptSubmit", { prompt })).stdout).toBe("");
  let reply = await talk.say(prompt);
  while (reply.calls.length > 0) {
    const [{ id, name, input }] = reply.calls;
    const { held, output } = hooked ? await hook.use(name, input, tools[name]) : { output: await tools[name](input) };
    expect(held && output).toBeUndefined();
    reply = await talk.answer({ [id]: output.file?.content ?? output.stdout ?? JSON.stringify(output) });
  }

  expect(reply.text).toBe("Done");
  expect(readFileSync(file_path, "utf8")).toBe(envFile(6000));
  expect(model.log.at(-1).body).toMatch(/healthy.*pass 1/);
  for (const secret of [KEY, PASSWORD]) expect(model.sent()).not.toContain(secret);
});

test("launch runs an agent behind a gateway, and ends with it", async () => {
  const model = await modelSaying({ text: "Fine" });
  const agent = `const url = process.env.OPENAI_BASE_URL;
    const body = JSON.stringify({ model: "mock", messages: [{ role: "user", content: process.argv[1] }] });
    fetch(url + "/chat/completions", { method: "POST", body }).then(() => { console.log(url); process.exit(5); });`;
  const words = [CLI, "launch", "--upstream", model.url, "--", process.execPath, "-e", agent, KEY];
  const { code, stdout } = await promisify(execFile)(process.execPath, words, workspace().options()).catch(
    (end) => end,
  );
  expect([code, model.log.length, model.sent().includes(KEY)]).toEqual([5, 1, false]);
  await expect(fetch(stdout.trim())).rejects.toThrow();
});

test.each([
  ["an agent", ["launch", "--upstream", "http://127.0.0.1:1/v1"], ["AUDIT", "GATEWAY", "HOME", "KEY", "STORE"]],
  ["an MCP server", ["mcp"], ["HOME"]],
])("%s gets neither the admin token nor a setting that it does not need", (_, command, kept) => {
  const env = {
    SALLYPORT_ADMIN_TOKEN: "a".repeat(32),
    SALLYPORT_KEY: "k".repeat(32),
    SALLYPORT_STORE: "memory",
    SALLYPORT_AUDIT: "off",
    SALLYPORT_WEBHOOK: "http://127.0.0.1:1/hook",
  };
  const program = 'console.error(Object.keys(process.env).join("\\n"))';
  const { stderr } = workspace().run([...command, "--", process.execPath, "-e", program], { env });
  expect(stderr.match(/(?<=^SALLYPORT_)\w+/gm).sort()).toEqual(kept);
});
