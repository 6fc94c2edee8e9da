import { SallyportError } from "../core/errors.ts";
import { parseJson, stringifyJson } from "../core/json.ts";
import { isObject } from "../core/object.ts";
import type { ScanResult } from "../core/scanning.ts";
import type { TextFormat } from "../guard/run.ts";
import type { UnscannedKind } from "../policy/gateway-schema.ts";
import { formatPath } from "../policy/problems.ts";

export type Path = readonly (string | number)[];

/** A piece of text in a request or reply. */
export interface Slot {
  readonly path: Path;
  readonly text: string;
  readonly format: TextFormat;
  /** Turns guarded text back into the value at `path`. */
  readonly write?: (text: string) => unknown;
  /** The text is the last key of `path`, and not its value. */
  readonly isKey?: true;
  /** What the model answers, which is JSON if the request asks for that. */
  readonly isAnswer?: true;
  /** A document, whose author is not whoever sent the message. */
  readonly isAttached?: true;
  /** A signature covers it, so the provider accepts it back only unchanged. */
  readonly isSigned?: true;
  /** There is no text here, but content that cannot be scanned. */
  readonly unscanned?: UnscannedKind;
}

export type Fields = { readonly [key: string]: Layout };
/**
 * Says what the fields of a wire format are. Arrays are transparent. A field that it does not name
 * is scanned whole, so text in a new field never goes by unseen.
 */
export type Layout = Fields | ((value: unknown, path: Path, slots: Slot[]) => void);

/** The value must have passed `assertShallow`. */
export function collectSlots(value: unknown, layout: Layout, path: Path, slots: Slot[]): Slot[] {
  if (typeof layout === "function") layout(value, path, slots);
  else if (typeof value === "string") slots.push({ path, text: value, format: "text" });
  else if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) collectSlots(value[index], layout, [...path, index], slots);
  } else if (isObject(value)) {
    for (const key in value) {
      const child = Object.hasOwn(layout, key) ? layout[key]! : unknownField;
      if (child !== opaque) collectSlots(value[key], child, [...path, key], slots);
    }
  }
  return slots;
}

/** Ids, names that must match, and encrypted or binary data. */
export const opaque: Layout = () => {};

/** Takes names with spaces between them. */
export function opaqueFields(names: string): Fields {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, opaque]));
}

/** A JSON document, as a string or as a value. Its keys say what its values are, so it is scanned as one text. */
export const json: Layout = (value, path, slots) => {
  if (typeof value === "string") slots.push({ path, text: value, format: "json" });
  else if (typeof value === "object" && value !== null)
    slots.push({ path, text: stringifyJson(value), format: "json", write: parseJson });
};

const unknownField: Layout = (value, path, slots) =>
  collectSlots(value, typeof value === "string" ? {} : json, path, slots);

/**
 * Guards each slot in order, and returns a value that shares all it can with `root`. Throws if one is
 * blocked. `owner` names the root in that error.
 */
export async function guardSlots<T, Each extends Slot>(
  root: T,
  owner: string,
  slots: readonly Each[],
  guard: (slot: Each) => Promise<Pick<ScanResult, "text" | "reason">>,
): Promise<T> {
  const copies = new Set<unknown>();
  let result = root;
  for (const slot of slots) {
    if (slot.text === "") continue;
    const { text, reason } = await guard(slot);
    if (reason !== undefined) throw new SallyportError("BLOCKED", `${reason}, in ${describePlace(owner, slot)}.`);
    if (text !== slot.text) result = rewritten(result, slot, 0, text, copies) as T;
  }
  return result;
}

/** Only the known part of the path is named, since a key is the caller's text too. */
export function describePlace(owner: string, { path, isKey }: Slot): string {
  const keys = isKey ? path.slice(0, -1) : path;
  const unknown = keys.findIndex((key) => typeof key === "string" && !/^[a-z_]{1,24}$/.test(key));
  const known = unknown < 0 ? keys : keys.slice(0, unknown);
  // Below a schema's "properties", every name is the caller's.
  const place = formatPath(known.slice(0, known.indexOf("properties") + 1 || undefined));
  return place === "" ? `the ${owner}` : `the ${owner}'s ${place}`;
}

function rewritten(node: unknown, slot: Slot, depth: number, text: string, copies: Set<unknown>): unknown {
  const key = slot.path[depth];
  if (key === undefined) return slot.write ? slot.write(text) : text;
  const copy = (copies.has(node) ? node : Array.isArray(node) ? [...node] : { ...(node as object) }) as Record<
    string | number,
    unknown
  >;
  copies.add(copy);
  if (slot.isKey && depth === slot.path.length - 1) {
    copy[text] = copy[key];
    delete copy[key];
  } else copy[key] = rewritten(copy[key], slot, depth + 1, text, copies);
  return copy;
}
