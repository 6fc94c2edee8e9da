import * as v from "valibot";

/** The description shows in editors, through the JSON Schema. */
export function field<Schema extends v.GenericSchema, const Default>(
  description: string,
  schema: Schema,
  fallback: Default & v.InferInput<Schema>,
) {
  return v.optional(v.pipe(schema, v.description<v.InferOutput<Schema>, string>(description)), fallback);
}

export const text = v.pipe(v.string(), v.nonEmpty("It must not be empty"));
export const texts = v.array(text);
export const count = v.pipe(v.number(), v.integer("It must be a whole number"), v.minValue(1, "It must be 1 or more"));
export const label = v.pipe(
  v.string(),
  v.regex(/^[A-Z][A-Z\d_]{0,39}$/, "It must be capitals, digits and underscores, such as EMPLOYEE_ID"),
);
export const domain = v.pipe(
  v.string(),
  v.regex(/^[^\s@/:*]+\.[^\s@/:*]+$/, "It must be a domain, such as example.com"),
);

/** A key that has no default. */
export function optionalField<Schema extends v.GenericSchema>(description: string, schema: Schema) {
  return v.optional(v.pipe(schema, v.description<v.InferOutput<Schema>, string>(description)));
}

export const amount = v.pipe(v.number(), v.minValue(0, "It must be 0 or more"), v.maxValue(1e15, "It is too large"));
export const seconds = v.pipe(v.number(), v.gtValue(0, "It must be more than 0"), v.maxValue(1e9, "It is too long"));
