import { createHmac } from "node:crypto";
import { BoundedCache } from "../core/bounded-cache.ts";
import { SallyportError } from "../core/errors.ts";
import { seal, unseal } from "../core/seal.ts";
import type { RecordKey, RecordKind, StoredRecord } from "../core/store.ts";
import { MIN_KEY_LENGTH } from "../text/vault/placeholder.ts";
import { unavailable } from "./failures.ts";

/** Starts every value. A later format takes another number, and must still read this one. */
const FORMAT = "1.";
/** How much of a value's start tells it from every other value: the format and the nonce. */
export const VERSION_LENGTH = FORMAT.length + 16;

/**
 * Turns records into names and values that show nothing without the installation's key. Whoever can reach the
 * store but lacks the key can neither read a run's id nor forge an approval.
 */
export class RecordCodec {
  private readonly nameKey: Buffer;
  private readonly valueKey: Buffer;
  private readonly names = new WeakMap<RecordKey<unknown>, string>();
  private readonly tags = new BoundedCache(1024, (scope) => this.digest(`scope ${scope}`, 8));

  constructor(key: string) {
    if (typeof key !== "string" || key.length < MIN_KEY_LENGTH)
      throw new SallyportError("BAD_KEY", `A store needs the guard's key, of ${MIN_KEY_LENGTH} characters or more.`);
    this.nameKey = createHmac("sha256", key).update("store names").digest();
    this.valueKey = createHmac("sha256", key).update("store values").digest();
  }

  /** The braces keep a scope's records in one slot of a Redis Cluster. */
  nameOf(key: RecordKey<unknown>): string {
    let name = this.names.get(key);
    if (name === undefined) {
      name = `${prefixOf(key.kind)}{${this.tags.get(key.scope)}}:${this.digest(key.name, 22)}`;
      this.names.set(key, name);
    }
    return name;
  }

  /** The same wherever the key is the same. */
  get keyCheck(): string {
    return this.digest("key check", 8);
  }

  seal(name: string, text: string): string {
    return FORMAT + seal(this.valueKey, text, name);
  }

  unseal(name: string, sealed: string): string {
    if (!sealed.startsWith(FORMAT)) throw unavailable("The store", "a record is damaged, or is from a later release");
    try {
      return unseal(this.valueKey, sealed.slice(FORMAT.length), name);
    } catch {
      throw unavailable("The store", "a record was changed by something other than Sallyport");
    }
  }

  private digest(text: string, length: number): string {
    return createHmac("sha256", this.nameKey).update(text, "utf16le").digest("base64url").slice(0, length);
  }
}

export const prefixOf = (kind: RecordKind): string => `sallyport:${kind}:`;

/** `undefined` for a record that is empty. JSON writes an endless life as null. */
export function textOf({ value, expiresAt }: StoredRecord<unknown>): string | undefined {
  return value === undefined ? undefined : JSON.stringify([expiresAt, value]);
}

export function recordOf(text: string | undefined, now: number): StoredRecord<unknown> {
  const [expiresAt, value] = text === undefined ? [0] : JSON.parse(text);
  return (expiresAt ?? Infinity) > now
    ? { value, expiresAt: expiresAt ?? Infinity }
    : { value: undefined, expiresAt: 0 };
}
