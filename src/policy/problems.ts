import { closest, distance } from "fastest-levenshtein";
import type * as v from "valibot";
import { SallyportError } from "../core/errors.ts";

export interface Problem {
  readonly path: readonly (string | number)[];
  readonly message: string;
  /** Where it is written, such as `sallyport.yaml:12`. */
  readonly place?: string;
}

export class PolicyError extends SallyportError {
  override readonly name = "PolicyError";
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    super("BAD_POLICY", problems.map(describe).join("\n"));
    this.problems = problems;
  }
}

function describe({ path, message, place }: Problem): string {
  return [place, formatPath(path), message].filter(Boolean).join(": ");
}

export function formatPath(path: readonly (string | number)[]): string {
  return path.map((key, index) => (typeof key === "number" ? `[${key}]` : index === 0 ? key : `.${key}`)).join("");
}

/** Names the nearest choice if one is near, and else lists them. */
export function suggest(given: unknown, choices: readonly string[]): string {
  const plain = (word: string) => word.toLowerCase().replace(/[_-]/g, "");
  const word = plain(String(given));
  const nearest = choices.length === 0 ? "" : closest(word, choices.map(plain));
  const isNear = nearest !== "" && distance(word, nearest) <= Math.max(1, nearest.length / 3);
  return isNear
    ? `Did you mean "${choices.find((choice) => plain(choice) === nearest)}"?`
    : `Choose from: ${choices.join(", ")}.`;
}

export interface SchemaNode {
  readonly default?: unknown;
  readonly wrapped?: SchemaNode;
  readonly entries?: Readonly<Record<string, SchemaNode>>;
  readonly item?: SchemaNode;
  readonly value?: SchemaNode;
  readonly options?: readonly string[];
}

const EXPECTED: Readonly<Record<string, string>> = {
  boolean: "true or false",
  number: "a number",
  string: "text. Put it in quotes",
  array: "a list, such as [a, b]",
};

/** Messages never repeat a value, since `allow` lists hold protected ones. */
export function problemOf(issue: v.BaseIssue<unknown>, root: object): Problem {
  const path = issue.path?.map(({ key }) => key as string | number) ?? [];
  const problem = (message: string): Problem => ({ path, message });
  if (issue.kind === "validation") return problem(`${issue.message}.`);
  if (Array.isArray(issue.path?.at(-1)?.input) && typeof path.at(-1) === "string") {
    return { path: path.slice(0, -1), message: "It must be a map of keys and values, not a list." };
  }
  if (issue.expected === "never") {
    return problem(
      `Unknown key. ${suggest(
        path.at(-1),
        Object.keys(schemaAt(root, path.slice(0, -1)).entries ?? {}).filter((key) => key !== "$schema"),
      )}`,
    );
  }
  if (issue.input === undefined) return problem("This key is required.");
  const { options, entries } = schemaAt(root, path);
  if (options !== undefined) return problem(`Unknown value. ${suggest(issue.input, options)}`);
  const switchHelp =
    typeof issue.input === "boolean" && entries?.enabled ? `, such as { enabled: ${issue.input} }` : "";
  return problem(`It must be ${EXPECTED[issue.type] ?? `a map of keys and values${switchHelp}`}.`);
}

function schemaAt(root: SchemaNode, path: readonly (string | number)[]): SchemaNode {
  let node = root;
  for (const key of path) {
    const child = node.entries?.[key] ?? node.item ?? node.value ?? {};
    node = child.wrapped ?? child;
  }
  return node;
}
