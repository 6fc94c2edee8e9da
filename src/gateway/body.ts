import { isObject, type JsonObject } from "../core/object.ts";
import { parseJson } from "../protocols/json.ts";

export const MAX_BODY_BYTES = 32 * 1024 * 1024;

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** The whole body, or undefined as soon as it passes the limit. */
export function readBody(body: NodeJS.ReadableStream): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    body.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) chunks.push(chunk);
      else resolve(undefined);
    });
    body.on("end", () => resolve(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)));
    body.on("error", reject);
  });
}

/** Undefined for anything else. A parser's message would quote the text. */
export function parseObject(source: Buffer | string): JsonObject | undefined {
  try {
    const value = parseJson(typeof source === "string" ? source : utf8.decode(source));
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
