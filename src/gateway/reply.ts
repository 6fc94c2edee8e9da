import type { OutgoingHttpHeaders } from "node:http";
import { stringifyJson } from "../core/json.ts";
import type { Provider } from "../protocols/providers.ts";
import type { HttpError } from "./http-error.ts";

/** What the gateway answers, before it is written to a connection. */
export interface Reply {
  readonly status: number;
  readonly headers: OutgoingHttpHeaders;
  /** Whole, or server-sent events. */
  readonly body: string | AsyncIterable<string>;
}

export function jsonReply(body: unknown, headers: OutgoingHttpHeaders = {}, status = 200): Reply {
  headers["content-type"] = "application/json";
  return { status, headers, body: stringifyJson(body) };
}

export function errorReply(provider: Provider, error: HttpError): Reply {
  return jsonReply(provider.errorBody(error), { ...error.headers }, error.status);
}
