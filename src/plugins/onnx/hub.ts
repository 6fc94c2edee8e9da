import { randomUUID } from "node:crypto";
import { createWriteStream, existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { isFolder } from "../../policy/scanners-schema.ts";

export interface DownloadProgress {
  readonly model: string;
  readonly file: string;
  readonly bytes: number;
  /** Unless the hub does not say. */
  readonly total: number | undefined;
  readonly done: boolean;
}

export interface HubOptions {
  /** Where downloads are kept. Defaults to `models` in `SALLYPORT_HOME`, else `~/.cache/sallyport/models`. */
  readonly cacheDir?: string;
  readonly onProgress?: (progress: DownloadProgress) => void;
}

export interface ModelSource {
  /** A folder, or a name on the hub. */
  readonly model: string;
  readonly revision: string;
  /** The ONNX file, if it is not in a usual place. */
  readonly file?: string | undefined;
}

/** Absolute paths. */
export interface ModelFiles {
  readonly config: string;
  readonly tokenizer: string;
  readonly weights: string;
}

/** Finds a model's files, and downloads those of a hub's model that are not kept yet. */
export async function modelFiles(source: ModelSource, options: HubOptions): Promise<ModelFiles> {
  const { model, revision, file } = source;
  const local = isFolder(model);
  if (!local && !/^\w[\w.-]*\/\w[\w.-]*$/.test(model)) {
    throw new Error(`"${model}" is neither a hub's name, such as owner/model, nor a folder, which starts with ./ or /`);
  }
  const folder = local
    ? resolve(model)
    : resolve(options.cacheDir ?? defaultCache(), model, encodeURIComponent(revision));
  if (local && !existsSync(folder)) throw new Error(`There is no folder ${folder}`);
  const find = async (...candidates: string[]): Promise<string> => {
    const kept = candidates.map((name) => join(folder, name)).find(existsSync);
    if (kept !== undefined) return kept;
    for (const name of local ? [] : candidates) {
      if (await download(source, name, join(folder, name), options)) return join(folder, name);
    }
    throw new Error(`${model} has no ${candidates.join(" or ")}. It must be a model that was exported to ONNX`);
  };
  return {
    config: await find("config.json", "onnx/config.json"),
    tokenizer: await find("tokenizer.json", "onnx/tokenizer.json"),
    weights: await (file === undefined ? find("onnx/model.onnx", "model.onnx") : find(file)),
  };
}

function defaultCache(): string {
  const { SALLYPORT_HOME, XDG_CACHE_HOME } = process.env;
  return join(SALLYPORT_HOME || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "sallyport"), "models");
}

/** Returns false if the hub has no such file. A download that breaks off leaves nothing behind. */
async function download({ model, revision }: ModelSource, file: string, target: string, { onProgress }: HubOptions) {
  const { EnvHttpProxyAgent, fetch } = await import("undici");
  const { HF_ENDPOINT, HF_TOKEN } = process.env;
  const hub = (HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "");
  const dispatcher = new EnvHttpProxyAgent();
  const partial = `${target}.${randomUUID()}.part`;
  try {
    const { status, body, headers } = await fetch(`${hub}/${model}/resolve/${encodeURIComponent(revision)}/${file}`, {
      dispatcher,
      headers: { "accept-encoding": "identity", ...(HF_TOKEN && { authorization: `Bearer ${HF_TOKEN}` }) },
    });
    if (status === 404) return false;
    if (status !== 200 || body === null) {
      const help =
        status === 401 || status === 403 ? ". Check the name, and set HF_TOKEN if the model is private or gated" : "";
      throw new Error(`the hub answered ${status}${help}`);
    }
    const progress = { model, file, bytes: 0, total: Number(headers.get("content-length")) || undefined, done: false };
    const counted = async function* () {
      for await (const chunk of body) {
        progress.bytes += chunk.length;
        onProgress?.({ ...progress });
        yield chunk;
      }
    };
    await mkdir(dirname(target), { recursive: true });
    await pipeline(counted, createWriteStream(partial));
    await rename(partial, target);
    onProgress?.({ ...progress, done: true });
    return true;
  } catch (error) {
    const { message, cause } = error as Error;
    throw new Error(`Cannot download ${file} of ${model}: ${(cause as Error | undefined)?.message || message}`);
  } finally {
    await Promise.all([dispatcher.destroy(), rm(partial, { force: true })]);
  }
}
