import { isObject, type JsonObject } from "../../core/object.ts";

const STRING_LIMITS = new Set(["format", "pattern", "minLength", "maxLength"]);

/** Clients check a result against its schema, and a placeholder has neither the form nor the length of its value. */
export function withRoomForPlaceholders(outputSchema: unknown): unknown {
  if (Array.isArray(outputSchema)) return outputSchema.map(withRoomForPlaceholders);
  if (!isObject(outputSchema)) return outputSchema;
  const kept: JsonObject = Object.fromEntries(
    Object.entries(outputSchema)
      // A property that is named `format` has a schema for its value.
      .filter(([key, value]) => !STRING_LIMITS.has(key) || isObject(value))
      .map(([key, value]) => [key, key === "const" || key === "enum" ? value : withRoomForPlaceholders(value)]),
  );
  // Branches that differed only in those limits now overlap.
  const { oneOf, ...rest } = kept;
  return Array.isArray(oneOf) && rest.anyOf === undefined ? { ...rest, anyOf: oneOf } : kept;
}
