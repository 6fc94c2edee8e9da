import type { JsonObject } from "../../core/object.ts";
import type { RuleId } from "../rules/index.ts";
import { fingerprintText, mix } from "./fingerprint.ts";

const MAX_DEPTH = 64;
const MAX_VALUES = 1_000_000;
const MAX_CHARACTERS = 32 * 1024 * 1024;

/** The call cannot be judged, for the reason that a rule gives. */
export class Uninspectable extends Error {
  readonly rule: RuleId;
  readonly detail: string | undefined;

  constructor(rule: RuleId, detail?: string) {
    super(rule);
    this.rule = rule;
    this.detail = detail;
  }
}

/** One string in the arguments. An item of a list has the list's name and holder. */
export interface Leaf {
  readonly name: string;
  readonly value: string;
  readonly holder: JsonObject | undefined;
}

/** One pass over a value, which checks its limits, lists its strings and hashes it whatever its key order. */
export class Walk {
  readonly leaves: Leaf[] = [];
  /** Keys that are more than names, and so may be data. */
  readonly oddKeys: string[] = [];
  readonly fingerprint: number;
  /** It holds values such as dates and big numbers, which a schema can only judge as JSON. */
  hasWrappers = false;
  private readonly seed: number | undefined;
  private values = 0;
  private characters = 0;

  /** Throws an `Uninspectable`. Without a seed, texts are not hashed. */
  constructor(input: unknown, seed?: number) {
    this.seed = seed;
    try {
      this.fingerprint = this.visit(input, "", undefined, 0);
    } catch (error) {
      const tooDeep = error instanceof Uninspectable && error.rule === "too-deep";
      throw tooDeep && isCyclic(input, new Set(), new Set()) ? new Uninspectable("cyclic-arguments") : error;
    }
  }

  private visit(value: unknown, name: string, holder: JsonObject | undefined, depth: number): number {
    if (++this.values > MAX_VALUES) throw new Uninspectable("too-large", `over ${MAX_VALUES} values`);
    if (typeof value === "string") {
      this.leaves.push({ name, value, holder });
      return this.text(value);
    }
    if (typeof value === "number" && value === (value | 0)) return mix(value, this.seed ?? 0);
    if (typeof value === "bigint") this.hasWrappers = true;
    if (typeof value === "function") throw new Uninspectable("not-json", "a function");
    if (typeof value !== "object" || value === null) return mix(this.text(String(value)), 1);
    if (depth >= MAX_DEPTH) throw new Uninspectable("too-deep", `over ${MAX_DEPTH} levels`);
    let state = 2;
    if (Array.isArray(value)) {
      for (const item of value) state = mix(state, this.visit(item, name, holder, depth + 1));
      return state;
    }
    const unwrapped = unwrap(value);
    if (unwrapped !== value) {
      this.hasWrappers = true;
      return this.visit(unwrapped, name, holder, depth + 1);
    }
    const object = value as JsonObject;
    for (const key of Object.keys(object)) {
      if (key.length > 12 || key.includes(".") || key.includes(":")) this.oddKeys.push(key);
      state = (state + mix(this.text(key), this.visit(object[key], key, object, depth + 1))) | 0;
    }
    return mix(state, 3);
  }

  private text(text: string): number {
    this.characters += text.length;
    if (this.characters > MAX_CHARACTERS) throw new Uninspectable("too-large", `over ${MAX_CHARACTERS} characters`);
    return this.seed === undefined ? 0 : fingerprintText(text, this.seed);
  }
}

/** What an object that is not plain stands for. A plain one is returned as it is. */
export function unwrap(value: object): unknown {
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) return value;
  if (ArrayBuffer.isView(value))
    return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("latin1");
  if ("toJSON" in value && typeof value.toJSON === "function") return value.toJSON();
  // Its contents would go unseen.
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  if (tag !== "Object") throw new Uninspectable("not-json", `a ${tag}`);
  return value;
}

/** A copy made of JSON's own types. The value must have been through a `Walk`. */
export function asJson(value: unknown, fromBigInt: (big: bigint) => unknown): unknown {
  if (typeof value === "bigint") return fromBigInt(value);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => asJson(item, fromBigInt));
  const unwrapped = unwrap(value);
  if (unwrapped !== value) return asJson(unwrapped, fromBigInt);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, asJson(item, fromBigInt)]));
}

function isCyclic(value: unknown, ancestors: Set<unknown>, seen: Set<unknown>): boolean {
  if (ancestors.has(value)) return true;
  if (typeof value !== "object" || value === null || seen.has(value) || ancestors.size > MAX_DEPTH) return false;
  ancestors.add(value);
  seen.add(value);
  const found = Object.values(value).some((child) => isCyclic(child, ancestors, seen));
  ancestors.delete(value);
  return found;
}
