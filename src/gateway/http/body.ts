import type { IncomingMessage } from "node:http";
import type { JsonObject } from "../../core/object.ts";
import { assertShallow, parseObject } from "../../protocols/values.ts";
import { HttpError } from "../http-error.ts";

/** The whole body, or undefined as soon as it passes the limit. */
function readBody(body: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    body.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= maxBytes) chunks.push(chunk);
      else resolve(undefined);
    });
    body.on("end", () => resolve(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)));
    body.on("error", reject);
  });
}

export async function readJson(request: IncomingMessage, maxBytes: number): Promise<JsonObject> {
  if ((request.headers["content-encoding"] ?? "identity") !== "identity") {
    throw new HttpError(415, "bad_input", "A compressed request cannot be scanned. Send it without Content-Encoding.");
  }
  const body = Number(request.headers["content-length"]) > maxBytes ? undefined : await readBody(request, maxBytes);
  if (body === undefined) throw new HttpError(413, "limit_exceeded", `The request is larger than ${maxBytes} bytes.`);
  const parsed = parseObject(body);
  if (parsed === undefined) throw new HttpError(400, "bad_input", "The request is not a JSON object in UTF-8.");
  assertShallow(parsed);
  return parsed;
}
