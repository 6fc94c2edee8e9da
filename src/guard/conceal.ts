import { asJson } from "../airlock/arguments/walk.ts";
import { isObject } from "../core/object.ts";
import type { Stack } from "../text/scanners/stack.ts";
import type { Entry, Vault } from "../text/vault/vault.ts";

const SHORTEST_VALUE = 4;

/** For what the guard says itself: the run's values become their placeholders, and others their type. */
export function conceal(text: string, stack: Stack, vault: Vault): string {
  const entries = vault.entries();
  // A refusal names a function by what follows its last dot, which may be the end of a secret that was put back.
  const ending = `.${text}`;
  const cut = entries.find(({ value, restorable }) => !restorable && value.endsWith(ending));
  if (cut !== undefined && text.length >= SHORTEST_VALUE) return cut.placeholder;
  const known = replaceValues(text, entries);
  let result = "";
  let position = 0;
  for (const { type, start, end } of stack.find(known)) {
    result += `${known.slice(position, start)}[${type}]`;
    position = end;
  }
  return result + known.slice(position);
}

/** A copy with every key and value concealed. A value is read after its key, which may be what reveals it. */
export function concealArguments(input: unknown, concealText: (text: string) => string): unknown {
  const visit = (value: unknown, key: string): unknown => {
    if (Array.isArray(value)) return value.map((item) => visit(item, key));
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([name, item]) => [concealText(name), visit(item, name)]));
    if (typeof value !== "string" && typeof value !== "number") return value;
    const label = /^[\w-]{1,40}$/.test(key) && concealText(key) === key ? `${key}: ` : "";
    const concealed = concealText(concealText(label + value).slice(label.length));
    return concealed === String(value) ? value : concealed;
  };
  return visit(asJson(input, String), "");
}

export function withPlaceholders(text: string, vault: Vault): string {
  return replaceValues(text, vault.entries());
}

function replaceValues(text: string, entries: readonly Entry[]): string {
  const present = entries.filter(({ value }) => value.length >= SHORTEST_VALUE && text.includes(value));
  // One value may be a part of another.
  present.sort((a, b) => b.value.length - a.value.length);
  return present.reduce((result, { value, placeholder }) => result.replaceAll(value, () => placeholder), text);
}

export function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)]));
  return typeof value === "string" ? change(value) : value;
}
