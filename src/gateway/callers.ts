import { createHash, randomBytes } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { RecordKey } from "../core/store.ts";
import type { Guard } from "../guard/guard.ts";
import type { KeyPolicy } from "../policy/gateway-schema.ts";
import { policyOfKey } from "../policy/resolve.ts";
import type { ResolvedPolicy } from "../policy/schema.ts";
import { CREDENTIAL_HEADERS } from "./http/headers.ts";
import { HttpError, tooManyRequests } from "./http-error.ts";

const MINUTE_MS = 60_000;

/** Whoever holds one gateway key, or anyone where there are no keys. */
export interface Caller {
  /** The key's name, or "". It is the scope of the caller's placeholders, runs and budget. */
  readonly id: string;
  readonly guard: Guard;
  readonly key?: KeyPolicy;
}

/** Makes the guard for a key's policy. It must share the main guard's store and installation key. */
export type OpenGuard = (policy: ResolvedPolicy) => Guard | Promise<Guard>;

export function createKey(): { key: string; hash: string } {
  const key = `sallyport_${randomBytes(32).toString("base64url")}`;
  return { key, hash: hashOf(key) };
}

/** A key is random and long, so a fast hash without salt is enough. */
function hashOf(key: string): string {
  return `sha256:${createHash("sha256").update(key).digest("hex")}`;
}

export class Callers {
  private readonly anyone: Caller;
  private isRevoked = false;
  private byHash: ReadonlyMap<string, Caller>;

  private constructor(guard: Guard, byHash: ReadonlyMap<string, Caller>) {
    this.anyone = { id: "", guard };
    this.byHash = byHash;
  }

  static async of(guard: Guard, openGuard: OpenGuard): Promise<Callers> {
    const byHash = new Map<string, Caller>();
    for (const [id, key] of Object.entries(guard.policy.keys)) {
      const differs = key.policy !== undefined || key.budget !== undefined;
      byHash.set(key.hash, { id, key, guard: differs ? await openGuard(policyOfKey(guard.policy, id)) : guard });
    }
    return new Callers(guard, byHash);
  }

  get needKeys(): boolean {
    return this.byHash.size > 0 || this.isRevoked;
  }

  /** From now on no key is known, and one is still needed. */
  revokeAll(): void {
    this.byHash = new Map();
    this.isRevoked = true;
  }

  /** Removes the gateway key from the headers, so that it reaches no upstream. */
  identify(headers: IncomingHttpHeaders): Caller {
    if (!this.needKeys) return this.anyone;
    let caller: Caller | undefined;
    for (const name of ["x-sallyport-key", ...CREDENTIAL_HEADERS]) {
      const given = headers[name];
      const holder = given === undefined ? undefined : this.byHash.get(hashOf(String(given).replace(/^bearer +/i, "")));
      if (holder === undefined) continue;
      caller ??= holder;
      delete headers[name];
    }
    if (caller !== undefined) return caller;
    const message = "This gateway needs one of its own keys, as the API key or in the header x-sallyport-key.";
    throw new HttpError(401, "bad_key", message);
  }
}

/** A key may use a minute's requests at once, and gets them back evenly. */
export async function takeRequest({ id, guard }: Caller, perMinute: number): Promise<void> {
  const waitMs = await guard.store.update([new RecordKey<number>("rate", id, "requests")], ([record], now) => {
    const paidUntil = Math.max(record.value ?? now, now) + MINUTE_MS / perMinute;
    const excess = Math.floor(paidUntil - now - MINUTE_MS);
    if (excess <= 0) [record.value, record.expiresAt] = [paidUntil, Math.ceil(paidUntil)];
    return excess;
  });
  if (waitMs > 0) throw tooManyRequests(`This key may make ${perMinute} requests a minute.`, waitMs);
}
