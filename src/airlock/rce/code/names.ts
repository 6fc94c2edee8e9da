import { isKnown, madeFrom } from "../taint.ts";
import type { Value } from "./values.ts";

const GLOBAL_OBJECT = /^(?:builtins|__builtins__|globalThis|global|window|self|globals\(\)|vars\(\))$/;
const ENVIRONMENT = /^(?:os\.environ|process\.env|ENV)$/;
/** These give the same function or module by another way. */
const PASSES_THROUGH = /^(?:__call__|__dict__|promises|default)$/;
const LONGEST_REF = 200;

/** Resolves the names in a piece of code. It knows no scopes: the latest binding of a name holds. */
export class Names {
  private readonly bound = new Map<string, Value>();

  name(name: string): Value {
    return this.bound.get(name) ?? { text: madeFrom(), ref: name };
  }

  bind(name: string, value: Value): void {
    this.bound.set(name, value);
  }

  module(name: string): Value {
    return { text: madeFrom(), ref: name.replace(/^node:|\/promises$/g, "").replace(/^posix$/, "os") };
  }

  member(object: Value, key: string): Value {
    const { ref = "", fields, items, text } = object;
    const known = fields?.get(key) ?? items?.[Number(key)];
    if (known !== undefined) return known;
    if (!isKnown(key) || ref.length > LONGEST_REF) return { text: madeFrom(text) };
    if (PASSES_THROUGH.test(key)) return object;
    if (GLOBAL_OBJECT.test(ref)) return { text: madeFrom(), ref: key };
    if (ENVIRONMENT.test(ref) && key === "HOME") return { text: "~" };
    return { text: madeFrom(text), ref: `${ref}.${key}` };
  }
}

/** What a value is known as. No listed function has a long name, and each call of a chain would read all of it. */
export function refOf({ ref = "" }: Value): string {
  return ref.length > 2 * LONGEST_REF ? "" : ref;
}

/** `system`, of `os.system`. */
export function lastName(ref: string): string {
  return ref.slice(ref.lastIndexOf(".") + 1);
}
