// Installs what the tests of plugins need, and what is too large for devDependencies: about 1 GB.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { distilbertToOnnx } from "./distilbert-to-onnx.js";
import { fixture, RUNTIME } from "./fixtures.js";

const env = { ...process.env, ONNXRUNTIME_NODE_INSTALL: "skip" };
const npm = (folder, ...args) =>
  execFileSync("npm", ["--silent", "--prefix", folder, ...args], { env, stdio: "inherit" });

async function download(model, file) {
  console.log(`Downloading ${file} of ${model}`);
  const response = await fetch(`${env.HF_ENDPOINT ?? "https://huggingface.co"}/${model}/resolve/main/${file}`);
  if (!response.ok) throw new Error(`The hub answered ${response.status}.`);
  return Buffer.from(await response.arrayBuffer());
}

async function keep(name, make) {
  const path = fixture(name);
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.part`, await make());
  renameSync(`${path}.part`, path);
}

async function keepModel(folder, model, tokenizerOf = model) {
  await keep(`${folder}/config.json`, () => download(model, "config.json"));
  await keep(`${folder}/tokenizer.json`, () => download(tokenizerOf, "tokenizer.json"));
  await keep(`${folder}/model.onnx`, async () =>
    distilbertToOnnx(JSON.parse(await download(model, "config.json")), await download(model, "model.safetensors")),
  );
}

// npm will not install a project's own optional peer, so it goes beside the project and is linked.
if (!existsSync(RUNTIME)) {
  npm(".ci/tools/onnx", "install", `onnxruntime-node@${manifest.peerDependencies["onnxruntime-node"]}`);
  symlinkSync(resolve(".ci/tools/onnx", RUNTIME), RUNTIME, "junction");
}
await keepModel("names", "dslim/distilbert-NER");
await keepModel(
  "sentiment",
  "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
  "distilbert/distilbert-base-uncased",
);
await keep("sentencepiece.json", () => download("FacebookAI/xlm-roberta-base", "tokenizer.json"));
await keep("byte-level.json", () => download("FacebookAI/roberta-base", "tokenizer.json"));
npm("examples/wasm-guard", "install", "--no-package-lock");
npm("examples/wasm-guard", "run", "build");
