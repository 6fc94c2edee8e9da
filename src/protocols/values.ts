import { SallyportError } from "../core/errors.ts";
import { parseExactly, parseJson } from "../core/json.ts";
import { isObject, type JsonObject } from "../core/object.ts";

export const MAX_DEPTH = 128;
const MAX_BRACKETS = 2_000_000;
export const CROWDED = `more than ${MAX_BRACKETS} opening brackets`;

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Undefined for anything else. A parser's message would quote the text. */
export function parseObject(source: Uint8Array | string): JsonObject | undefined {
  try {
    const value = parseJson(typeof source === "string" ? source : utf8.decode(source));
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Parsed, an empty list takes tens of times its size. Brackets in strings count, since those may be parsed next. */
export function isCrowded(json: Buffer | string): boolean {
  if (json.length <= MAX_BRACKETS) return false;
  let count = 0;
  for (const bracket of "[{") {
    for (let at = json.indexOf(bracket); at >= 0; at = json.indexOf(bracket, at + 1))
      if (++count > MAX_BRACKETS) return true;
  }
  return false;
}

/**
 * A tool call's arguments as a value, or undefined if they are not JSON. A key with two
 * values counts as not JSON, since the tool's parser might take the one that was not inspected.
 */
export function parseArguments(text: string): unknown {
  if (isCrowded(text)) return undefined;
  try {
    const value = parseExactly(text.trim() || "{}");
    return isShallow(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Whatever has passed this may be walked by recursion. */
export function assertShallow(value: unknown): void {
  if (!isShallow(value))
    throw new SallyportError("LIMIT_EXCEEDED", `The JSON is nested more than ${MAX_DEPTH} levels deep.`);
}

export function isShallow(value: unknown, levels = MAX_DEPTH): boolean {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return true;
  if (levels < 0) return false;
  for (const child of Array.isArray(value) ? value : Object.values(value)) {
    if (!isShallow(child, levels - 1)) return false;
  }
  return true;
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function asString(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** The objects in what should be a list of them. */
export function objectsIn(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** `code` says whose fault it is. */
export function listOfObjects(value: unknown, name: string, code: "BAD_INPUT" | "UPSTREAM_FAILED"): JsonObject[] {
  if (Array.isArray(value) && value.every(isObject)) return value;
  const owner = code === "BAD_INPUT" ? "" : "The upstream's ";
  throw new SallyportError(code, `${owner}"${name}" must be a list of objects.`);
}
