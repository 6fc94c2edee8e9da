import { stringifyJson } from "../../core/json.ts";
import { isObject } from "../../core/object.ts";
import { endsInHalfPair, pause } from "../../text/scanners/slices.ts";

/** From this size, each pass over a body takes long enough to be worth a pause. */
export const LARGE_BYTES = 2 * 1024 * 1024;
const SLICE = 512 * 1024;

/** The bytes of `stringifyJson(value)`, made with pauses. The value must have come from JSON. */
export async function jsonBytes(value: unknown): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let text = "";
  for (const piece of piecesOf(value)) {
    text += piece;
    if (text.length < SLICE) continue;
    chunks.push(Buffer.from(text));
    text = "";
    await pause();
  }
  return Buffer.concat([...chunks, Buffer.from(text)]);
}

function* piecesOf(value: unknown): Generator<string> {
  if (typeof value === "string" && value.length > SLICE) {
    yield '"';
    for (let start = 0, end = 0; start < value.length; start = end) {
      end = start + SLICE - Number(endsInHalfPair(value, start + SLICE));
      yield JSON.stringify(value.slice(start, end)).slice(1, -1);
    }
    yield '"';
  } else if (Array.isArray(value) || isObject(value)) {
    const isList = Array.isArray(value);
    yield isList ? "[" : "{";
    for (const [index, [key, item]] of Object.entries(value)
      .filter(([, each]) => each !== undefined)
      .entries()) {
      yield (index > 0 ? "," : "") + (isList ? "" : `${JSON.stringify(key)}:`);
      yield* piecesOf(item);
    }
    yield isList ? "]" : "}";
  } else yield stringifyJson(value);
}
