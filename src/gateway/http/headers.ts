import type { IncomingHttpHeaders } from "node:http";
import { HttpError } from "../http-error.ts";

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

/** Headers that say how to answer, and not who asks. Any other might be a credential. */
const IMPERSONAL = ["accept", "user-agent", "anthropic-version", "anthropic-beta", "openai-beta", "traceparent"];

/** The headers for an upstream that the caller's own credentials are not meant for. */
export function impersonal(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const forwarded: IncomingHttpHeaders = {};
  for (const name of IMPERSONAL) if (headers[name] !== undefined) forwarded[name] = headers[name];
  return forwarded;
}

export const CREDENTIAL_HEADERS = ["authorization", "x-api-key", "api-key"] as const;

const MAX_ID_LENGTH = 256;

/** The value of a header that names something, such as a run. */
export function idIn(headers: IncomingHttpHeaders, name: string): string | undefined {
  const id = headers[name] as string | undefined;
  if (id === undefined || id.length <= MAX_ID_LENGTH) return id || undefined;
  throw new HttpError(400, "bad_input", `The header ${name} is longer than ${MAX_ID_LENGTH} characters.`);
}

/** Parameters that providers take in the query. Any other could carry text that nothing scans. */
const PARAMETERS = /^(?:beta=true|limit=\d{1,4}|(?:api-version|after_id|before_id)=[\w.:-]{1,80})$/;

export function forwardableQuery(query: string): string[] {
  return query === "" ? [] : query.split("&").filter((parameter) => PARAMETERS.test(parameter));
}
