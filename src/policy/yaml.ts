import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import { isObject } from "../core/object.ts";
import { PolicyError, type Problem, type SchemaNode } from "./problems.ts";
import { resolvePolicy } from "./resolve.ts";
import { policySchema, type ResolvedPolicy } from "./schema.ts";

/**
 * Reads a policy from YAML or JSON text. Throws a `PolicyError` that gives the line of each problem.
 * `check` can look further, and its `PolicyError`s get their lines too.
 */
export function parsePolicy(
  text: string,
  fileName = "policy",
  check?: (policy: ResolvedPolicy) => void,
): ResolvedPolicy {
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"), { lineCounter, prettyErrors: false });
  const placeOf = (offset: number) => `${fileName}:${lineCounter.linePos(offset).line}`;
  const [syntaxError] = [...document.errors, ...document.warnings];
  if (syntaxError !== undefined) {
    throw new PolicyError([
      { path: [], message: `Bad YAML: ${syntaxError.message}`, place: placeOf(syntaxError.pos[0]) },
    ]);
  }
  try {
    // A key whose lines are all commented out is null in YAML, and means "nothing set".
    const policy = resolvePolicy(
      document.toJS({ reviver: (key, value) => (value === null && isSection(key) ? {} : value) }) ?? {},
    );
    check?.(policy);
    return policy;
  } catch (error) {
    const problems: readonly Problem[] =
      error instanceof PolicyError ? error.problems : [{ path: [], message: `Bad YAML: ${(error as Error).message}` }];
    throw new PolicyError(
      problems.map((problem) => ({ ...problem, place: placeOf(offsetOf(document, problem.path)) })),
    );
  }
}

function isSection(key: unknown): boolean {
  return namesSection(policySchema as object, key);
}

/** Whether the key, anywhere in the schema, names a map that may be left out. */
function namesSection({ entries = {} }: SchemaNode, key: unknown): boolean {
  return Object.entries(entries).some(
    ([name, { wrapped = {}, default: fallback }]) => (name === key && isObject(fallback)) || namesSection(wrapped, key),
  );
}

/** Where the last key of the path that exists is written. */
function offsetOf(document: Document, path: Problem["path"]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
      : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const written = pair?.key ?? node;
    if (isNode(written) && written.range) offset = written.range[0];
  }
  return offset;
}
