import { inspect } from "node:util";
import type { Decision } from "../core/decision.ts";
import { SallyportError } from "../core/errors.ts";
import { parseJson, stringifyJson } from "../core/json.ts";
import type { Run } from "./run.ts";

type Call = Pick<Decision, "tool" | "input">;

const MAX_DEPTH = 128;

const withheld = (why: string | undefined) =>
  new SallyportError("BLOCKED", `The tool ran, but its result was withheld: ${why}`);

/** A result with nothing to mask comes back as it is. Any other comes back as a string, a buffer or plain JSON. */
export async function guardResult<Result>(run: Run, { tool, input }: Call, result: Result): Promise<Result> {
  const plain = asPlain(result, 0);
  const isText = typeof plain === "string";
  const text: string | undefined = isText ? plain : stringifyJson(plain);
  if (text === undefined) return result;
  const scanned = await run.input(text, { role: "tool", format: isText ? "text" : "json", call: { tool, input } });
  if (scanned.blocked) throw withheld(scanned.reason);
  if (scanned.text === text) return result;
  if (result instanceof ArrayBuffer) return new TextEncoder().encode(scanned.text).buffer as Result;
  if (result instanceof Uint8Array) return Buffer.from(scanned.text) as Result;
  return (isText ? scanned.text : parseJson(scanned.text)) as Result;
}

/** Agents show a tool's error to the model. Its message, its cause or a field such as `stdout` may hold a value. */
export async function guardError(run: Run, call: Call, error: unknown): Promise<unknown> {
  if (!(error instanceof Error)) return guardResult(run, call, error);
  const { name, message, code } = error as NodeJS.ErrnoException;
  const rest = inspect(fieldsOf(error), { depth: 8, maxStringLength: null, maxArrayLength: null });
  const masked = await guardResult(run, call, message);
  // As the model's own text, so that the fields are not taken for something that it has read.
  const scanned = await run.input(rest, { role: "assistant" });
  if (masked === message && scanned.text === rest) return error;
  return Object.assign(new Error(masked), { name }, typeof code === "string" && /^[A-Z_]+$/.test(code) && { code });
}

/** `cause` and an `AggregateError`'s `errors` are not enumerable. */
function fieldsOf(error: Error): object {
  return { ...error, cause: error.cause, errors: (error as AggregateError).errors };
}

/** JSON would show a map or a stream as `{}`, and so as clean. */
function asPlain(value: unknown, depth: number): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (depth > MAX_DEPTH) throw withheld(`it contains itself, or is nested more than ${MAX_DEPTH} levels deep.`);
  if (value instanceof Uint8Array) return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString();
  if (value instanceof ArrayBuffer) return Buffer.from(value).toString();
  const isIterator = Symbol.iterator in value && "next" in value;
  if (
    isIterator ||
    Symbol.asyncIterator in value ||
    value instanceof Response ||
    value instanceof Blob ||
    value instanceof Promise
  )
    throw withheld("a stream, an iterator, a response or a promise cannot be scanned. Read it inside the tool.");
  if ("toJSON" in value && typeof value.toJSON === "function") return asPlain(value.toJSON(), depth + 1);
  const inner = (item: unknown) => asPlain(item, depth + 1);
  if (Array.isArray(value) || value instanceof Set) return [...value].map(inner);
  // These may give a name twice. Each value stays beside its name, which may be what reveals it.
  if (value instanceof Headers || value instanceof URLSearchParams || value instanceof FormData)
    return [...value].map(([name, item]) => ({ [name]: inner(item) }));
  const fields = value instanceof Error ? { ...fieldsOf(value), message: value.message } : value;
  return Object.fromEntries(
    (value instanceof Map ? [...value] : Object.entries(fields)).map(([key, item]) => [key, inner(item)]),
  );
}
