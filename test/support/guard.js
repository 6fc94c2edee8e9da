import { createGuard } from "../../src/index.ts";
import { KEY } from "./samples.js";

export const guard = createGuard("default", { key: KEY });

export const guardWith = (policy, options) => createGuard(policy, { key: KEY, ...options });

/** Each finding as its type and the text that it covers. */
export const found = (text, using = guard) =>
  using.scan(text).map(({ type, start, end }) => [type, text.slice(start, end)]);

/** Leaves the hashes out of placeholders. */
export const shortened = (text) => text.replace(/_[\da-f]{10}\]/g, "]");

export async function streamed(stream, chunks) {
  return chunks.map((chunk) => stream.push(chunk)).join("") + (await stream.end());
}

export function chunked(text, size) {
  return Array.from({ length: Math.ceil(text.length / size) }, (_, index) =>
    text.slice(index * size, (index + 1) * size),
  );
}

/** Splits a case such as "write to «ida@example.org»" into its text and the values marked in it. */
export function marked(example) {
  return { text: example.replace(/[«»]/g, ""), values: [...example.matchAll(/«([^»]*)»/g)].map(([, value]) => value) };
}
