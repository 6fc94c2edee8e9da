import { createHash } from "node:crypto";
import { createBase58check } from "@scure/base";

const base58check = createBase58check((data: Uint8Array) => createHash("sha256").update(data).digest());
const BASE58 = /^[1-9A-HJ-NP-Za-km-z]+$/;

/** Tells private keys in WIF or extended form from addresses and public keys, which look alike. */
export function walletKeyKind(token: string): "private" | "public" | undefined {
  const wif = (token.length === 51 || token.length === 52) && /^[59KLcT6Q]/.test(token);
  const extended = token.length === 111 && /^[a-zA-Z]p(?:rv|ub)/.test(token);
  const address = token.length <= 35 && /^[13mn2LMDT]/.test(token);
  if (!(wif || extended || address) || !BASE58.test(token)) return undefined;
  try {
    base58check.decode(token);
  } catch {
    return undefined;
  }
  return wif || (extended && token.startsWith("prv", 1)) ? "private" : "public";
}
