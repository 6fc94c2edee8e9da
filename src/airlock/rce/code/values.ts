import { madeFrom, UNKNOWN } from "../taint.ts";

/** What an expression gives, as far as can be told without running it. */
export interface Value {
  readonly text: string;
  /** The dotted name that it stands for, through imports and aliases, such as `os.system`. A call adds `()`. */
  readonly ref?: string;
  readonly items?: readonly Value[];
  readonly fields?: ReadonlyMap<string, Value>;
}

export const OPAQUE: Value = { text: UNKNOWN };

export const textsOf = (values: readonly Value[]): string[] => values.map(({ text }) => text);

export function derived(values: readonly Value[]): Value {
  return { text: madeFrom(textsOf(values)) };
}

export function listOf(items: readonly Value[]): Value {
  return { ...derived(items), items };
}

export function recordOf(fields: ReadonlyMap<string, Value>): Value {
  return { ...derived([...fields.values()]), fields };
}

const LONGEST = 4096;

/** Doubling a text in a few lines could otherwise fill the memory. */
export function joined(values: readonly Value[], separator = ""): Value {
  if (values.length > 0 && values.every(({ text, items }) => !items && text === madeFrom(text))) return derived(values);
  if (values.length > 0 && values.every(({ items }) => items))
    return listOf(values.flatMap(({ items }) => items!).slice(0, 1024));
  return values.reduce((sum, { text }) => sum + text.length + separator.length, 0) > LONGEST
    ? derived(values)
    : { text: textsOf(values).join(separator) };
}

/** What a language's front end reports to. */
export interface Semantics {
  name(name: string): Value;
  bind(name: string, value: Value): void;
  module(name: string): Value;
  member(object: Value, key: string): Value;
  /** `receiver` is the object, if the callee is its method. */
  call(callee: Value, args: readonly Value[], named: ReadonlyMap<string, Value>, receiver?: Value): Value;
}

export const NO_NAMED: ReadonlyMap<string, Value> = new Map();
