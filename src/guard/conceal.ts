import { asJson } from "../airlock/arguments/walk.ts";
import { isObject } from "../core/object.ts";
import type { Stack } from "../text/scanners/stack.ts";
import type { Vault } from "../text/vault/vault.ts";

/** For what the guard says itself: the run's values become their placeholders, and others their type. */
export function conceal(text: string, stack: Stack, vault: Vault): string {
  let known = text;
  for (const { value, placeholder } of vault.entries()) {
    if (value.length <= known.length) known = known.replaceAll(value, () => placeholder);
  }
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
