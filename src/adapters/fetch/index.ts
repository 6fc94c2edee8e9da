import { SallyportError } from "../../core/errors.ts";
import { stringifyJson } from "../../core/json.ts";
import type { Guard } from "../../guard/guard.ts";
import { ENDPOINTS } from "../../protocols/endpoints.ts";
import { ANTHROPIC, OPENAI } from "../../protocols/providers.ts";
import type { AdapterOptions } from "../turn.ts";
import { Relay, refusalOf } from "./relay.ts";

export interface FetchOptions extends AdapterOptions {
  /** What sends the guarded request. Defaults to the global `fetch`. */
  fetch?: typeof fetch;
  /** Lets a request that cannot be guarded, such as an upload, go as it is. Without it, such a request is refused. */
  unguarded?: (url: URL) => boolean;
}

/**
 * A `fetch` for the OpenAI and Anthropic clients. It does in this process what the gateway does.
 *
 * @example
 * const client = new OpenAI({ fetch: guardedFetch(createGuard()) });
 */
export function guardedFetch(guard: Guard, options: FetchOptions = {}): typeof fetch {
  const { fetch: send = fetch, unguarded } = options;
  const relay = new Relay(guard, options);
  return async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input);
    const method = (init?.method ?? (input instanceof Request ? input.method : "GET")).toUpperCase();
    // A base URL may have any path of its own.
    const format = method === "POST" ? [...ENDPOINTS].find(([path]) => url.pathname.endsWith(path))?.[1] : undefined;
    // The clients fetch "data:," to learn which FormData this function takes.
    const saysNothing = url.protocol === "data:" || (method === "GET" && /\/models(?:\/|$)/.test(url.pathname));
    if (format === undefined && (saysNothing || unguarded?.(url))) return send(input, init);
    const request = new Request(input, init);
    try {
      if (format === undefined)
        throw new SallyportError(
          "BLOCKED",
          'This path cannot be guarded. To let it through, use the option "unguarded".',
        );
      request.headers.delete("content-length");
      const { headers, signal } = request;
      const post = (body: string) => send(url.href, { ...init, method, headers, body, signal: init?.signal ?? signal });
      return await relay.exchange(format, request, post);
    } catch (error) {
      if (!(error instanceof SallyportError)) throw error;
      // The clients would take a rejection for a failed connection, hide its message, and try again.
      const refusal = refusalOf(error);
      const provider = format?.provider ?? (request.headers.has("anthropic-version") ? ANTHROPIC : OPENAI);
      const headers = { "content-type": "application/json", "x-should-retry": String(refusal.status >= 500) };
      return new Response(stringifyJson(provider.errorBody(refusal)), { status: refusal.status, headers });
    }
  };
}
