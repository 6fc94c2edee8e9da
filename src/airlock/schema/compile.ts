import { createRequire } from "node:module";
import type { Ajv, ErrorObject, Options, ValidateFunction } from "ajv";
import { isObject } from "../../core/object.ts";
import { linearPattern } from "./linear-pattern.ts";
import { uniqueItems } from "./unique-items.ts";

// Loaded on first use: it takes longer to load than all the rest.
const load = createRequire(import.meta.url);

/** Gives what is wrong with the arguments, as a JSON pointer and a kind. It never quotes a value. */
export type Validator = (input: unknown) => string | undefined;

const OPTIONS: Options = {
  strict: false,
  logger: false,
  meta: false,
  // Compiling the meta-schema takes far longer than any tool's. Each keyword still checks its own value.
  validateSchema: false,
  validateFormats: false,
  ownProperties: true,
  multipleOfPrecision: 9,
  // Inlining makes the code exponential in a chain of references.
  inlineRefs: false,
  code: {
    regExp: Object.assign((source: string) => linearPattern(source), { code: "linearPattern" }),
    optimize: false,
  },
};

/** Throws an error that says why a schema cannot be compiled. A `$ref` is never fetched. */
export function compileSchema(json: string): Validator {
  const schema: unknown = JSON.parse(json);
  if (isObject(schema)) delete schema.$async;
  const draft = isObject(schema) ? String(schema.$schema ?? "") : "";
  // With no draft named, only a list under `items` tells the older from the newer.
  const isDraft7 = draft === "" ? json.includes('"items":[') : /draft-0\d/.test(draft);
  const { default: Compiler } = load(isDraft7 ? "ajv" : "ajv/dist/2020.js") as { default: typeof Ajv };
  // An instance each, so that ids cannot clash and a schema that leaves the cache is freed.
  const compiler = new Compiler(OPTIONS).removeKeyword("id").removeKeyword("uniqueItems").addKeyword(uniqueItems);
  const validate: ValidateFunction = compiler.compile(schema as object);
  // The engine compiles a function at its first call, which is when one that is too large fails.
  validate(null);
  return (input) => (validate(input) ? undefined : describe(validate.errors!));
}

const LONGEST_DETAIL = 200;

function describe(errors: readonly ErrorObject[]): string {
  // Where no branch of an `anyOf` fits, the one that got furthest is most likely the one meant.
  const { instancePath, keyword, message, params } = errors.reduce((best, each) =>
    each.instancePath.length > best.instancePath.length ? each : best,
  );
  const key: string | undefined = params.missingProperty ?? params.additionalProperty ?? params.unevaluatedProperty;
  // Keys are shown as they are. With `/` escaped, a protected value in one would not be recognised and concealed.
  const path = instancePath.replaceAll("~1", "/").replaceAll("~0", "~") + (key === undefined ? "" : `/${key}`);
  const allowed = params.allowedValues ?? params.allowedValue;
  return `${path || "/"}: ${keyword}: ${message}${allowed === undefined ? "" : ` ${briefly(allowed)}`}`;
}

/** Whole values only, since a part of a protected one would not be concealed. */
function briefly(allowed: unknown): string {
  const whole = JSON.stringify(allowed);
  if (whole.length <= LONGEST_DETAIL) return whole;
  if (!Array.isArray(allowed)) return "…";
  let shown = "";
  for (const choice of allowed) {
    const longer = `${shown}${JSON.stringify(choice)},`;
    if (longer.length > LONGEST_DETAIL) break;
    shown = longer;
  }
  return `[${shown}…]`;
}
