import type { FuncKeywordDefinition } from "ajv";
import { canonicalJson } from "../../core/canonical-json.ts";

/** The compiler's own version compares every pair of items. */
export const uniqueItems: FuncKeywordDefinition = {
  keyword: "uniqueItems",
  type: "array",
  schemaType: "boolean",
  errors: false,
  error: { message: "must not have duplicate items" },
  validate: (wanted: boolean, items: unknown[]) => !wanted || new Set(items.map(canonicalJson)).size === items.length,
};
