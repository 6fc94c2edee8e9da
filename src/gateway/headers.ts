import type { IncomingHttpHeaders } from "node:http";

/** About one connection or one encoding of the body, or for the gateway's own origin. */
const NOT_FORWARDED = new Set([
  ...[
    "connection",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "upgrade",
    "expect",
  ],
  ...[
    "transfer-encoding",
    "content-length",
    "content-encoding",
    "content-type",
    "accept-encoding",
    "content-md5",
    "etag",
  ],
  ...["host", "origin", "referer", "cookie", "set-cookie", "alt-svc", "location", "strict-transport-security"],
]);

/** The headers that pass through the gateway, in either direction. */
export function forwardable(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const forwarded: IncomingHttpHeaders = {};
  for (const name in headers) {
    if (!NOT_FORWARDED.has(name) && !name.startsWith("x-sallyport-")) forwarded[name] = headers[name];
  }
  return forwarded;
}

const LOOPBACK = /^(?:https?:\/\/)?(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/i;

/** A web page can reach a port on loopback, but cannot hide where it came from. */
export function isLocal({ host, origin }: IncomingHttpHeaders): boolean {
  return LOOPBACK.test(host ?? "localhost") && LOOPBACK.test(origin ?? "localhost");
}
