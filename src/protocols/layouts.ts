import { parseJson } from "../core/json.ts";
import { isObject, type JsonObject } from "../core/object.ts";
import { collectSlots, type Fields, type Layout, opaque, type Path, type Slot } from "./slots.ts";

/** For a value, or a list of values, whose layout depends on what each holds. */
export function choosing(layoutOf: (value: JsonObject) => Layout): Layout {
  const layout: Layout = (value, path, slots) => {
    if (Array.isArray(value))
      for (const [index, item] of value.entries()) collectSlots(item, layout, [...path, index], slots);
    else collectSlots(value, isObject(value) ? layoutOf(value) : {}, path, slots);
  };
  return layout;
}

/** Objects that a `type` field tells apart. Each has the `common` fields, and an unknown type only those. */
export function byType(common: Fields, types: Readonly<Record<string, Fields>>): Layout {
  const layouts = new Map(Object.entries(types).map(([type, fields]) => [type, { ...common, ...fields }]));
  return choosing(({ type }) => layouts.get(type as string) ?? common);
}

function flagging(flags: Partial<Slot>): (layout: Layout) => Layout {
  return (layout) => (value, path, slots) => {
    for (const slot of collectSlots(value, layout, path, [])) slots.push({ ...slot, ...flags });
  };
}

export const attached = flagging({ isAttached: true });
export const signed = flagging({ isSigned: true });

export const answer: Layout = (value, path, slots) => {
  if (typeof value === "string") slots.push({ path, text: value, format: "text", isAnswer: true });
  else collectSlots(value, { type: opaque }, path, slots);
};

const REASONING: Fields = {
  type: opaque,
  id: opaque,
  format: opaque,
  cache_control: opaque,
  signature: opaque,
  data: opaque,
  encrypted_content: opaque,
};
const SIGNED_REASONING = signed(REASONING);

/** Blocks of reasoning, which a provider may have signed or encrypted. */
export const reasoning = choosing((block) =>
  block.signature || block.encrypted_content ? SIGNED_REASONING : REASONING,
);

/** Keywords whose values are data. A number anywhere else is a limit, and masking it would break the schema. */
const DATA_KEYWORDS = new Set(["const", "enum", "default", "example", "examples"]);
/** Keywords whose keys are the author's names. */
const NAMING_KEYWORDS = new Set(["properties", "patternProperties", "$defs", "definitions"]);

/** A JSON Schema. Each string is a text of its own, since a property named `password` holds none. */
export const schema: Layout = (value, path, slots) => collectSchema(value, path, slots, "keywords");

function collectSchema(value: unknown, path: Path, slots: Slot[], holds: "keywords" | "names" | "data"): void {
  if (typeof value === "string") slots.push({ path, text: value, format: "text" });
  else if (typeof value === "number" || typeof value === "bigint") {
    // In brackets, a masked number comes back as a JSON string.
    const write = (text: string) => (parseJson(text) as unknown[])[0];
    if (holds === "data") slots.push({ path, text: `[${value}]`, format: "json", write });
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) collectSchema(item, [...path, index], slots, holds);
  } else if (isObject(value)) {
    for (const [key, child] of Object.entries(value)) {
      const place = [...path, key];
      if (holds !== "keywords") {
        collectSchema(child, place, slots, holds === "data" ? "data" : "keywords");
        slots.push({ path: place, text: key, format: "text", isKey: true });
      } else if (key !== "type" || typeof child !== "string") {
        collectSchema(
          child,
          place,
          slots,
          DATA_KEYWORDS.has(key) ? "data" : NAMING_KEYWORDS.has(key) ? "names" : holds,
        );
      }
    }
  }
}

/** Every string in a value, each as a text of its own. */
export const strings: Layout = (value, path, slots) => {
  if (typeof value === "string") slots.push({ path, text: value, format: "text" });
  else if (typeof value === "object" && value !== null) {
    for (const [key, child] of Object.entries(value)) {
      if (key !== "type") collectSlots(child, strings, [...path, Array.isArray(value) ? Number(key) : key], slots);
    }
  }
};
