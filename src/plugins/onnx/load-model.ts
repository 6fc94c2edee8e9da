import { createHash } from "node:crypto";
import { createRequire } from "node:module";
import type { ScoredSpan, SpanModel } from "../../core/plugins.ts";
import { Memo } from "../memo.ts";
import { Subprocess } from "../subprocess.ts";
import { type HubOptions, type ModelSource, modelFiles } from "./hub.ts";
import type { ModelSetup } from "./process.ts";

const PACKAGES = ["onnxruntime-node", "@huggingface/tokenizers"];
/** How many texts each model remembers its spans for. Clients resend their history with every turn. */
const REMEMBERED_TEXTS = 50_000;
/** The process gives up on a text itself. This much later, the process is stopped. */
const GRACE_MS = 30_000;

const models = new Memo<SpanModel>();

type Settings = ModelSource & Omit<ModelSetup, "files">;

export async function loadModel(settings: Settings, options: HubOptions): Promise<SpanModel> {
  assertInstalled();
  const { task, labels, threshold, timeoutMs } = settings;
  const setup = { task, labels, threshold, timeoutMs, files: await modelFiles(settings, options) };
  return models.get(JSON.stringify(setup), () => startModel(setup));
}

function assertInstalled(): void {
  try {
    for (const name of PACKAGES) createRequire(import.meta.url).resolve(name);
  } catch {
    throw new Error(`Models need a runtime. Install it with: npm install ${PACKAGES.join(" ")}`);
  }
}

async function startModel(setup: ModelSetup): Promise<SpanModel> {
  const model = new Subprocess<ModelSetup, string, ScoredSpan[]>({
    program: "#onnx-process",
    name: `the ${setup.task} model`,
    setup,
    env: { ...process.env, NODE_OPTIONS: undefined, ORT_DISABLE_TELEMETRY: "1" },
  });
  await model.start();
  // By hash, so that no text is kept.
  const answers = new Memo<ScoredSpan[]>(REMEMBERED_TEXTS);
  return (text) =>
    answers.get(createHash("sha256").update(text, "utf16le").digest("base64"), () =>
      model.ask(text, setup.timeoutMs + GRACE_MS),
    );
}
