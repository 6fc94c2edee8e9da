import { BoundedCache } from "../../core/bounded-cache.ts";
import { type ArgumentKind, kindsFromSchema } from "../arguments/kinds.ts";
import { Uninspectable, Walk } from "../arguments/walk.ts";
import { compileSchema, type Validator } from "./compile.ts";

const MAX_SCHEMA_CHARACTERS = 256 * 1024;

export interface ToolSchema {
  readonly kinds: ReadonlyMap<string, ArgumentKind>;
  /** Or, if the schema cannot be compiled, the reason. */
  readonly validate: Validator | string;
}

const broken = (reason: string): ToolSchema => ({ kinds: new Map(), validate: reason });

const compiled = new BoundedCache<ToolSchema>(1024, (json) => {
  try {
    return { kinds: kindsFromSchema(JSON.parse(json)), validate: compileSchema(json) };
  } catch (error) {
    if (error instanceof RangeError) return broken("it has too many properties in one object, or an endless $ref");
    return broken((error as Error).message.slice(0, 200));
  }
});

/** Equal schemas are compiled once, however many requests declare them. */
export function toolSchemaOf(schema: unknown): ToolSchema {
  try {
    new Walk(schema);
  } catch (error) {
    if (error instanceof Uninspectable) return broken(error.detail ?? "it contains itself");
    throw error;
  }
  const json = JSON.stringify(schema, (_, value) => (typeof value === "bigint" ? Number(value) : value));
  return json.length > MAX_SCHEMA_CHARACTERS ? broken(`over ${MAX_SCHEMA_CHARACTERS} characters`) : compiled.get(json);
}
