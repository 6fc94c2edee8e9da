import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { modelFiles } from "../../src/plugins/onnx/hub.ts";

const source = { model: "acme/tiny", revision: "main" };
const WEIGHTS = Buffer.alloc(300_000, 7);

/** A hub with one model, whose weights `sendWeights` answers for. */
async function mockHub(sendWeights = (response) => response.end(WEIGHTS)) {
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    requests.push({ url, token: headers.authorization });
    if (url === "/files/weights") sendWeights(response);
    else if (url === "/acme/tiny/resolve/main/model.onnx")
      response.writeHead(302, { location: "/files/weights" }).end();
    else if (/^\/acme\/tiny\/resolve\/main\/\w+\.json$/.test(url)) response.end("{}");
    else response.writeHead(url.startsWith("/acme/tiny/") ? 404 : 401).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const cacheDir = mkdtempSync(join(tmpdir(), "sallyport-hub-"));
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${server.address().port}`)
    .stubEnv("HF_TOKEN", "t")
    .stubEnv("no_proxy", "*");
  onTestFinished(() => {
    server.close();
    vi.unstubAllEnvs();
    rmSync(cacheDir, { recursive: true });
  });
  return { requests, cacheDir };
}

test("a model is downloaded once, with progress", async () => {
  const { requests, cacheDir } = await mockHub();
  const progress = [];
  const files = await modelFiles(source, { cacheDir, onProgress: (step) => progress.push(step) });
  expect(readFileSync(files.weights).equals(WEIGHTS)).toBe(true);
  expect(progress.at(-1)).toEqual({
    model: "acme/tiny",
    file: "model.onnx",
    bytes: 300_000,
    total: 300_000,
    done: true,
  });
  expect(progress.some(({ file, bytes }) => file === "model.onnx" && bytes < 300_000)).toBe(true);
  expect(requests.splice(0)[0].token).toBe("Bearer t");
  expect([await modelFiles(source, { cacheDir }), requests]).toEqual([files, []]);
});

test("a download that breaks off is an error, and leaves nothing", async () => {
  const { cacheDir } = await mockHub((response) =>
    response.writeHead(200, { "content-length": 999 }).write("half", () => response.destroy()),
  );
  await expect(modelFiles(source, { cacheDir })).rejects.toThrow("Cannot download model.onnx of acme/tiny");
  expect(readdirSync(join(cacheDir, "acme/tiny/main")).sort()).toEqual(["config.json", "tokenizer.json"]);
});

test("what cannot be found is explained", async () => {
  const { cacheDir } = await mockHub();
  const load = (changes) => modelFiles({ ...source, ...changes }, { cacheDir });
  await expect(load({ model: "acme/private" })).rejects.toThrow("set HF_TOKEN");
  await expect(load({ file: "int8.onnx" })).rejects.toThrow("acme/tiny has no int8.onnx");
  await expect(load({ model: "./no-such-folder" })).rejects.toThrow("There is no folder");
  await expect(load({ model: "acme/../../x" })).rejects.toThrow("neither a hub's name");
});
