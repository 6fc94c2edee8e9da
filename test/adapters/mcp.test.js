import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { Readable } from "node:stream";
import { text as readText } from "node:stream/consumers";
import { createMcpHandler, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { describe, expect, onTestFinished, test } from "vitest";
import { workspace } from "../support/cli.js";
import { approving, connectMcp, FILESYSTEM_SERVER } from "./support/mcp-client.js";
import { buildServer } from "./support/mcp-server.js";
import { EMAIL, INJECTION, KEY, placeholderIn } from "./support/values.js";

const SERVER = ["--", process.execPath, resolve("test/adapters/support/mcp-server.js")];
const env = { NOTES_KEY: KEY };

/** The official server over HTTP: with a session, or in the era that has none. */
async function serveHttp(modern) {
  const requests = [];
  let handle = createMcpHandler(() => buildServer({ key: KEY })).fetch;
  if (!modern) {
    const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
    await buildServer({ key: KEY }).connect(transport);
    handle = (request) => transport.handleRequest(request);
  }
  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const body = (await readText(request)) || undefined;
    requests.push({ method, headers, body });
    const answer = await handle(new Request(url, { method, headers, body }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).flushHeaders();
    Readable.from(answer.body ?? []).pipe(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/mcp`;
  onTestFinished(() => server.close().closeAllConnections());
  return { url, requests };
}

describe.each([
  { transport: "stdio", modern: false },
  { transport: "stdio", modern: true },
  { transport: "HTTP", modern: false },
  { transport: "HTTP", modern: true },
])("over $transport, stateless: $modern", ({ transport, modern }) => {
  async function open(flags = [], options = {}, files = {}) {
    const server = transport === "HTTP" ? ["--url", (await serveHttp(modern)).url] : SERVER;
    return connectMcp(workspace(files), [...flags, ...server], { modern, env, ...options });
  }

  test("masks secrets in all that a server gives, and leaves personal data", async () => {
    const client = await open();
    const { resources } = await client.listResources();
    const resource = await client.readResource({ uri: resources[0].uri });
    const seen = [
      client.getInstructions(),
      resources,
      resource.contents[0],
      Buffer.from(resource.contents[1].blob, "base64").toString(),
      await client.getPrompt({ name: "greet" }),
      await client.call("find_note", { id: 1 }),
    ];
    for (const each of seen) expect(placeholderIn(each)).toBeDefined();
    expect(JSON.stringify(seen)).not.toContain(KEY);
    expect((await client.call("get_contact")).structuredContent.email).toBe(EMAIL);
    expect((await client.call("find_note", { id: "one" })).text).toMatch(/denied \(schema-drift/);
    expect((await client.call("no_such_tool")).text).toMatch(/undeclared-tool/);
  });

  test("masks personal data on request, within the output schema, and restores it", async () => {
    const client = await open(["--personal-data"]);
    await client.listTools();
    const { email } = (await client.call("get_contact")).structuredContent;
    expect(email).toBe(placeholderIn(email, "EMAIL"));
    expect((await client.call("get_contact", { email })).structuredContent).toEqual({ email, known: true });
    expect(await client.call("get_card")).toMatchObject({ isError: true, text: expect.stringMatching(/CREDIT_CARD_/) });
  });

  test("asks once, also where the server then asks too", async () => {
    const questions = [];
    const onElicit = ({ message }) => {
      questions.push(message);
      return {
        action: "accept",
        content: message === "Who?" ? { name: "Omar" } : { approve: !/"id":2/.test(message) },
      };
    };
    const client = await open([], { onElicit }, { "sallyport.yaml": "tools: { ask: [archive, sign] }" });
    expect((await client.call("archive", { id: 1 })).text).toBe("Archived 1");
    expect((await client.call("archive", { id: 2 })).text).toMatch(/rejected/);
    expect((await client.call("sign")).text).toBe("Signed by Omar");
    expect(questions.map((question) => question.slice(0, 4))).toEqual(["[Sal", "[Sal", "[Sal", "Who?"]);
  });
});

test("sends headers with variables filled in, and ends its session", async () => {
  const { url, requests } = await serveHttp(false);
  const header = ["Authorization: Bearer $", "{TOKEN}"].join("");
  const client = await connectMcp(workspace(), ["--url", url, "--header", header], { env: { TOKEN: "t0k" } });
  await client.listTools();
  await client.close();
  expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(new Set(["Bearer t0k"]));
  expect(requests.at(-1).method).toBe("DELETE");
  expect(workspace().run(["mcp", "--url", url, "--header", header]).stderr).toMatch(/needs TOKEN, which is not set/);
});

describe("pins", () => {
  const named = ["--name", "notes", ...SERVER];
  const descriptionOf = async (client) => (await client.listTools()).tools[0].description;

  async function changed(description, options) {
    const space = workspace();
    await (await connectMcp(space, named, { env })).listTools();
    writeFileSync(join(space.folder, "description"), description);
    return { space, client: await connectMcp(space, named, { env, ...options }) };
  }

  test("a changed tool is held until it is accepted, and the model never reads the change", async () => {
    const { space, client } = await changed("Finds a note, in a new way");
    expect(await descriptionOf(client)).toBe("Finds a note");
    const refusal = await client.call("find_note", { id: 1 });
    expect(refusal).toMatchObject({ isError: true, text: expect.stringMatching(/is held/) });
    expect(refusal.text).not.toContain("new way");
    expect((await client.call("archive", { id: 1 })).text).toBe("Archived 1");
    const difference = /- description: "Finds a note"\n\s*\+ description: "Finds a note, in a new way"/;
    expect(client.log).toMatch(difference);
    expect(space.run(["pins"])).toMatchObject({ status: 1, stdout: expect.stringMatching(difference) });
    expect(space.run(["pins", "accept", "note"]).stderr).toMatch(/Did you mean/);
    expect(space.run(["pins", "accept", "notes", "find_note"]).status).toBe(0);
    expect((await client.call("find_note", { id: 1 })).text).toMatch(/^The key is/);
    expect(await descriptionOf(client)).toBe("Finds a note, in a new way");
    expect(space.run(["pins"]).status).toBe(0);
  });

  test.each([false, true])("the user can accept it in the client; stateless: %s", async (modern) => {
    let asked;
    const onElicit = ({ message }) => {
      asked = message;
      return approving(true)();
    };
    const { client } = await changed("Finds notes", { modern, onElicit });
    expect((await client.call("find_note", { id: 1 })).text).toMatch(/^The key is/);
    expect(asked).toContain('+ description: "Finds notes"');
  });

  test("a poisoned description is held on first sight, and taints nothing", async () => {
    const client = await connectMcp(workspace({ description: INJECTION }), named, { env });
    expect(await descriptionOf(client)).toMatch(/withheld.*prompt injection/);
    expect((await client.call("find_note", { id: 1 })).isError).toBe(true);
    expect((await client.call("archive", { id: 1 })).text).toBe("Archived 1");
  });
});

test("the client's roots are the workspace", async () => {
  const space = workspace();
  const client = await connectMcp(space, ["--", process.execPath, FILESYSTEM_SERVER], { roots: [space.folder] });
  const outside = await client.call("read_text_file", { path: `${space.folder}/../../opt/notes.txt` });
  expect(outside.text).toMatch(/^\[Sallyport\].*\(rce:/);
  expect(JSON.stringify(await client.listTools())).not.toContain("[Sallyport]");
});

describe("on the wire", () => {
  /** A server that answers each request with the lines that `answer`, given as source, makes of it. */
  function exchange(answer, lines) {
    const script = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      for (const each of (${answer})(JSON.parse(line), process.env)) console.log(each.trim ? each : JSON.stringify(each));
    });`;
    const input = lines.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\r\n`).join("");
    const { stdout, ...rest } = workspace().run(["mcp", "--", process.execPath, "-e", script], { input, env });
    return { ...rest, stdout, messages: stdout.trim().split("\n").map(JSON.parse) };
  }
  const request = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });

  test("passes on what it does not know, scanned, and drops what is not MCP", () => {
    const answer = `({ id, params }, { NOTES_KEY: key }) => [
      "starting with " + key,
      { jsonrpc: "2.0", id: String(id), result: { tools: [] } },
      { jsonrpc: "2.0", method: "notifications/acme", params: { note: key } },
      { jsonrpc: "2.0", id, result: { echo: params, extra: { key } } },
    ]`;
    const { messages, stdout, stderr, status } = exchange(answer, ["", "{oops", request(1, "acme/thing", { a: [1] })]);
    expect(messages).toMatchObject([
      { id: null, error: { code: -32_700 } },
      { method: "notifications/acme" },
      { id: 1, result: { echo: { a: [1] }, extra: { key: placeholderIn(stdout) } } },
    ]);
    expect(stdout + stderr).not.toContain(KEY);
    expect(status).toBe(0);
  });

  test("never runs a call that it could not check", () => {
    const answer = `({ id }) => [{ jsonrpc: "2.0", id, error: { code: -32601, message: "no" } }]`;
    const { messages } = exchange(answer, [request(1, "tools/call", { name: "anything" })]);
    expect(messages).toMatchObject([
      { id: 1, result: { isError: true, content: [{ text: expect.stringMatching(/did not list/) }] } },
    ]);
  });

  test("exits as its server does, and says why it cannot start one", async () => {
    const space = workspace();
    const child = space.start(["mcp", "--", process.execPath, "-e", "process.exit(7)"]);
    expect((await once(child, "exit"))[0]).toBe(7);
    expect(space.run(["mcp", "--", "./missing"])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/Cannot start .*no such file/),
    });
    expect(space.run(["mcp"]).stderr).toMatch(/Name one server/);
  });
});
