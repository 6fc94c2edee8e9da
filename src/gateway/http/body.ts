import type { IncomingMessage } from "node:http";
import type { JsonObject } from "../../core/object.ts";
import { assertShallow, parseObject } from "../../protocols/values.ts";
import { flattened, inTurns, pause } from "../../text/scanners/slices.ts";
import { HttpError } from "../http-error.ts";
import { JsonGauge, NEEDS_NO_GAUGE } from "./json-gauge.ts";

/** From this size, each pass over a body takes long enough to be worth a pause. */
const LARGE_BYTES = 512 * 1024;

const tooLarge = (maxBytes: number) =>
  new HttpError(413, "limit_exceeded", `The request is larger than ${maxBytes} bytes.`);

/** Rejects as soon as the body passes a limit. The rest of it is then read and dropped. */
function readBody(body: IncomingMessage, maxBytes: number): Promise<Buffer[]> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let gauge: JsonGauge | undefined;
    let gauged = 0;
    const refuse = (error: HttpError) => {
      body.off("data", add).resume();
      chunks.length = 0;
      reject(error);
    };
    const add = (chunk: Buffer) => {
      size += chunk.length;
      chunks.push(chunk);
      if (size > maxBytes) refuse(tooLarge(maxBytes));
      while (size > NEEDS_NO_GAUGE && gauged < chunks.length) {
        gauge ??= new JsonGauge();
        const problem = gauge.push(chunks[gauged++]!);
        if (problem !== undefined) refuse(new HttpError(400, "limit_exceeded", `The JSON ${problem}.`));
      }
    };
    body.on("data", add).on("error", reject);
    body.on("end", () => resolve(chunks));
  });
}

async function parseWithPauses(chunks: readonly Buffer[]): Promise<JsonObject | undefined> {
  const utf8 = new TextDecoder("utf-8", { fatal: true });
  let text = "";
  try {
    await inTurns(chunks, (chunk) => {
      text += utf8.decode(chunk, { stream: chunk !== chunks.at(-1) });
    });
  } catch {
    return undefined;
  }
  const parsed = parseObject(await flattened(text));
  await pause();
  return parsed;
}

export async function readJson(request: IncomingMessage, maxBytes: number): Promise<JsonObject> {
  if ((request.headers["content-encoding"] ?? "identity") !== "identity") {
    throw new HttpError(415, "bad_input", "A compressed request cannot be scanned. Send it without Content-Encoding.");
  }
  if (Number(request.headers["content-length"]) > maxBytes) throw tooLarge(maxBytes);
  const chunks = await readBody(request, maxBytes);
  const isLarge = chunks.reduce((size, { length }) => size + length, 0) > LARGE_BYTES;
  const parsed = isLarge
    ? await parseWithPauses(chunks)
    : parseObject(chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks));
  if (parsed === undefined) throw new HttpError(400, "bad_input", "The request is not a JSON object in UTF-8.");
  assertShallow(parsed);
  return parsed;
}
