import { SallyportError } from "../core/errors.ts";
import { isObject } from "../core/object.ts";
import type { ScanResult } from "../core/scanning.ts";
import type { TextFormat } from "../guard/run.ts";
import { formatPath } from "../policy/problems.ts";
import { parseJson, stringifyJson } from "./json.ts";

export type Path = readonly (string | number)[];

/** A piece of text in a request or reply. */
export interface Slot {
  readonly path: Path;
  readonly text: string;
  readonly format: TextFormat;
  /** Turns guarded text back into the value at `path`. */
  readonly write?: (text: string) => unknown;
}

/**
 * Says what the fields of a wire format are. Arrays are transparent. A field that it does not name
 * is scanned whole, so text in a new field never goes by unseen.
 */
export type Layout = { readonly [key: string]: Layout } | ((value: unknown, path: Path, slots: Slot[]) => void);

const MAX_DEPTH = 128;

export function collectSlots(value: unknown, layout: Layout, path: Path, slots: Slot[]): void {
  if (typeof layout === "function") layout(value, path, slots);
  else if (typeof value === "string") slots.push({ path, text: value, format: "text" });
  else if (Array.isArray(value)) {
    assertDepth(path.length);
    for (let index = 0; index < value.length; index++) collectSlots(value[index], layout, [...path, index], slots);
  } else if (isObject(value)) {
    for (const key in value) {
      const child = Object.hasOwn(layout, key) ? layout[key]! : unknownField;
      if (child !== opaque) collectSlots(value[key], child, [...path, key], slots);
    }
  }
}

/** Ids, names that must match, and signed or binary data. */
export const opaque: Layout = () => {};

/** A JSON document, as a string or as a value. Its keys say what its values are, so it is scanned as one text. */
export const json: Layout = (value, path, slots) => {
  if (typeof value === "string") slots.push({ path, text: value, format: "json" });
  else if (typeof value === "object" && value !== null) {
    assertShallow(value, path.length);
    slots.push({ path, text: stringifyJson(value), format: "json", write: parseJson });
  }
};

const unknownField: Layout = (value, path, slots) =>
  collectSlots(value, typeof value === "string" ? {} : json, path, slots);

/** Only the strings of a JSON Schema: a masked limit or property name would break it. */
export const schema: Layout = (value, path, slots) => {
  assertDepth(path.length);
  if (typeof value === "string") slots.push({ path, text: value, format: "text" });
  else if (typeof value === "object" && value !== null) {
    for (const [key, child] of Object.entries(value)) {
      const isKeyword = (key === "type" && typeof child === "string") || (key === "required" && Array.isArray(child));
      if (!isKeyword) collectSlots(child, schema, [...path, Array.isArray(value) ? Number(key) : key], slots);
    }
  }
};

function assertShallow(value: unknown, depth: number): void {
  if (typeof value !== "object" || value === null) return;
  assertDepth(depth);
  for (const child of Object.values(value)) assertShallow(child, depth + 1);
}

function assertDepth(depth: number): void {
  if (depth > MAX_DEPTH)
    throw new SallyportError("LIMIT_EXCEEDED", `The JSON is nested more than ${MAX_DEPTH} levels deep.`);
}

/** Guards each slot in order, and returns a value that shares all it can with `root`. Throws if one is blocked. */
export async function guardSlots<T>(
  root: T,
  slots: readonly Slot[],
  guard: (slot: Slot) => Promise<ScanResult>,
): Promise<T> {
  const copies = new Set<unknown>();
  let result = root;
  for (const slot of slots) {
    if (slot.text === "") continue;
    const { text, reason } = await guard(slot);
    // Only the known part of the path is named, since a key is the caller's text too.
    if (reason !== undefined) throw new SallyportError("BLOCKED", `${reason}, in ${formatPath(knownPart(slot.path))}.`);
    if (text !== slot.text) result = withValue(result, slot.path, slot.write ? slot.write(text) : text, copies) as T;
  }
  return result;
}

function knownPart(path: Path): Path {
  const unknown = path.findIndex((key) => typeof key === "string" && !/^[a-z_]{1,24}$/.test(key));
  return unknown < 0 ? path : path.slice(0, unknown);
}

function withValue(node: unknown, [key, ...rest]: Path, value: unknown, copies: Set<unknown>): unknown {
  if (key === undefined) return value;
  const copy = (copies.has(node) ? node : Array.isArray(node) ? [...node] : { ...(node as object) }) as Record<
    string | number,
    unknown
  >;
  copies.add(copy);
  copy[key] = withValue(copy[key], rest, value, copies);
  return copy;
}
