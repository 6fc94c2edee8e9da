import type { JsonObject } from "../core/object.ts";
import { choosing, schema } from "../protocols/layouts.ts";
import { collectSlots, type Fields, json, type Layout, opaque } from "../protocols/slots.ts";
import { asObject } from "../protocols/values.ts";

const nested = choosing(() => DEFINITION);

/** A tool or a format of the answer, as any provider writes it. */
const DEFINITION: Fields = {
  type: opaque,
  name: opaque,
  schema,
  parameters: schema,
  json_schema: nested,
  format: nested,
};

/** Scans the options that hold the application's text. The others hold ids, and the keys with which a provider logs in. */
export const textOptions: Layout = (options, path, slots) => {
  for (const [name, value] of Object.entries(asObject(options)))
    collectSlots(value, layoutOf(name) ?? opaque, [...path, name], slots);
};

/** The AI SDK's options, which are under each provider's name. */
export const providerOptions = choosing((providers) =>
  Object.fromEntries(Object.keys(providers).map((name) => [name, textOptions])),
);

const sharing = (layout: Layout, names: string) => names.split(/\s+/).map((name) => [name, layout] as const);

const LAYOUTS = new Map([
  ...sharing({}, "instructions suffix stop user safetyidentifier promptcachekey description serverdescription"),
  ...sharing(json, "metadata filters userlocation"),
  ...sharing(schema, "parameters inputschema responseschema"),
  ...sharing(
    DEFINITION,
    "responseformat outputconfig text format textformat textformatupdate functions functiondeclarations",
  ),
  ...sharing({ type: opaque, content: { type: opaque } }, "prediction"),
  ...sharing(textOptions, "extrabody"),
  ...sharing(providerOptions, "provideroptions"),
]);

/** One SDK writes `safetyIdentifier`, and another `safety_identifier`. */
const layoutOf = (name: string): Layout | undefined => LAYOUTS.get(name.replaceAll("_", "").toLowerCase());

export function onlyTextOptions(options: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(options).filter(([name]) => layoutOf(name) !== undefined));
}
