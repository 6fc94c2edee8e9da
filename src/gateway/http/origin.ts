import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { HttpError } from "../http-error.ts";

const LOOPBACK = /^(?:localhost|127(?:\.\d{1,3}){3}|::1)$/i;
const AUTHORITY = /^(?:https?:\/\/)?(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/i;

export function isLoopback(host: string): boolean {
  return LOOPBACK.test(host);
}

function nameIn(authority: string): string {
  const [, address, name] = AUTHORITY.exec(authority) ?? [];
  return (address ?? name ?? "").toLowerCase();
}

/**
 * A web page can reach the gateway's port, but cannot hide its origin, or the name that it made point here.
 * `boundTo` is the address that the gateway listens on.
 */
export function assertOwnOrigin(
  { host, origin }: IncomingHttpHeaders,
  boundTo: string,
  allowed: readonly string[],
): void {
  const isOwn = (name: string) =>
    isLoopback(name) || name === boundTo.toLowerCase() || allowed.some((each) => each.toLowerCase() === name);
  const hostName = nameIn(host ?? "localhost");
  const isOwnHost = isOwn(hostName) || (!isLoopback(boundTo) && isIP(hostName) !== 0);
  if (isOwnHost && (origin === undefined || isOwn(nameIn(origin)) || origin === `http://${host}`)) return;
  const message = "The Host and Origin headers must name this machine, or a name in gateway.allowHosts.";
  throw new HttpError(403, "foreign_origin", message);
}
