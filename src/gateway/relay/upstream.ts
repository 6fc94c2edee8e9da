import { EventEmitter } from "node:events";
import type { IncomingHttpHeaders } from "node:http";
import type { Dispatcher } from "undici";
import { SallyportError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/object.ts";
import type { Run } from "../../guard/run.ts";
import { upstreamFailure } from "../../protocols/events.ts";
import type { Provider } from "../../protocols/providers.ts";
import { assertShallow, parseObject } from "../../protocols/values.ts";
import type { Upstream } from "../destinations.ts";
import { readBody } from "../http/body.ts";
import { forwardable, impersonal } from "../http/headers.ts";
import { HttpError } from "../http-error.ts";
import type { Reply } from "../reply.ts";

const MAX_REPLY_BYTES = 128 * 1024 * 1024;
/** How long a stream may stay open after its last event, before its connection is given up. */
const LINGER_MS = 1000;

/** The upstream's own refusal, which the caller should get with its status. */
export class UpstreamRefusal extends Error {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;

  constructor(status: number, headers: IncomingHttpHeaders, body: string) {
    super(`The upstream answered ${status}.`);
    this.status = status;
    this.headers = headers;
    this.body = body;
  }

  /** Providers quote the request in their errors, and sometimes a key. */
  async guardedBy(run: Run): Promise<Reply> {
    const { text, reason } = await run.output(this.body, { format: "json" });
    if (reason !== undefined)
      throw new HttpError(this.status, "blocked", `${this.message} Its message is withheld. ${reason}.`);
    const headers = { ...forwardable(this.headers), "content-type": this.headers["content-type"] ?? "text/plain" };
    return { status: this.status, headers, body: text };
  }
}

export interface UpstreamRequest {
  readonly provider: Provider;
  /** Below the base URL. */
  readonly path: string;
  readonly query: readonly string[];
  readonly callerHeaders: IncomingHttpHeaders;
  readonly withCallerKey: boolean;
  /** Without one, the request is a GET. */
  readonly body?: string;
}

/** One request to an upstream. It is its own abort signal, since an `AbortController` costs several times as much. */
export class UpstreamCall extends EventEmitter {
  aborted = false;
  response: Dispatcher.ResponseData | undefined;
  private readonly dispatcher: Dispatcher;
  private readonly upstream: Upstream;
  private isOver = false;

  constructor(dispatcher: Dispatcher, upstream: Upstream) {
    super();
    this.dispatcher = dispatcher;
    this.upstream = upstream;
  }

  async send({ provider, path, query, callerHeaders, withCallerKey, body }: UpstreamRequest): Promise<void> {
    const { origin, apiKey, timeoutSeconds } = this.upstream;
    const headers = withCallerKey ? forwardable(callerHeaders) : impersonal(callerHeaders);
    if (apiKey !== undefined) Object.assign(headers, provider.credentials(apiKey));
    if (body !== undefined) headers["content-type"] = "application/json";
    headers["accept-encoding"] = "identity";
    const search = [...this.upstream.query, ...query].join("&");
    const timeout = Math.ceil(timeoutSeconds * 1000);
    let response: Dispatcher.ResponseData;
    try {
      response = await this.dispatcher.request({
        origin,
        path: this.upstream.path + path + (search && `?${search}`),
        method: body === undefined ? "GET" : "POST",
        headers,
        body,
        signal: this,
        headersTimeout: timeout,
        bodyTimeout: timeout,
      });
    } catch (error) {
      throw this.failure(error, "could not be reached");
    }
    const status = response.statusCode;
    this.response = response;
    if (status < 300) return;
    const bytes = await this.read();
    if (status >= 400) throw new UpstreamRefusal(status, response.headers, bytes.toString());
    // A client that followed a redirect would send its request there unredacted.
    throw upstreamFailure(`answered with a redirect (${status}). Give its final URL as the upstream`);
  }

  async json(): Promise<JsonObject> {
    const reply = parseObject(await this.read());
    if (reply === undefined) throw upstreamFailure("did not answer with a JSON object");
    try {
      assertShallow(reply);
    } catch {
      throw upstreamFailure("answered with JSON that is nested too deeply");
    }
    return reply;
  }

  async *chunks(): AsyncGenerator<Uint8Array> {
    const { headers, body } = this.response!;
    if (/\bjson\b/.test(String(headers["content-type"]))) throw upstreamFailure("did not answer with an event stream");
    try {
      yield* body.iterator({ destroyOnReturn: false });
    } catch (error) {
      throw this.failure(error, "broke off its stream");
    }
  }

  /** After the last event of a stream: reads to its end, so that the connection can be used again. */
  release(): void {
    if (this.isOver) return;
    this.isOver = true;
    const options = { limit: MAX_REPLY_BYTES, signal: AbortSignal.timeout(LINGER_MS) };
    this.response?.body.dump(options).catch(() => undefined);
  }

  cancel(): void {
    if (this.isOver) return;
    this.isOver = this.aborted = true;
    // A body that nobody reads any more would raise the abort as an unhandled error.
    this.response?.body.on("error", () => undefined);
    this.emit("abort");
  }

  private async read(): Promise<Buffer> {
    let bytes: Buffer | undefined;
    try {
      bytes = await readBody(this.response!.body, MAX_REPLY_BYTES);
    } catch (error) {
      throw this.failure(error, "broke off its reply");
    }
    if (bytes === undefined) throw upstreamFailure(`sent more than ${MAX_REPLY_BYTES} bytes`);
    this.isOver = true;
    return bytes;
  }

  private failure(error: unknown, what: string): Error {
    if (this.aborted) return cancelled();
    if (error instanceof SallyportError) return error;
    const { code, name } = error as NodeJS.ErrnoException;
    if (code !== "UND_ERR_HEADERS_TIMEOUT" && code !== "UND_ERR_BODY_TIMEOUT")
      return upstreamFailure(`${what} (${code ?? name})`);
    return new HttpError(
      504,
      "upstream_timeout",
      `The upstream was silent for ${this.upstream.timeoutSeconds} seconds.`,
    );
  }
}

export function cancelled(): HttpError {
  return new HttpError(499, "cancelled", "The request was cancelled.");
}

/** Says whether another model might do better, and how long this one wants to be left alone. */
export function outageOf(error: unknown): { retryAfterMs?: number } | undefined {
  if (error instanceof SallyportError) return error.code === "UPSTREAM_FAILED" ? {} : undefined;
  if (error instanceof HttpError) return error.status === 504 ? {} : undefined;
  if (!(error instanceof UpstreamRefusal) || !isOutageStatus(error.status)) return undefined;
  const { "retry-after": after = "", "retry-after-ms": afterMs } = error.headers;
  const retryAfterMs = Number(afterMs) || Number(after) * 1000 || Date.parse(after) - Date.now();
  return retryAfterMs > 0 ? { retryAfterMs } : {};
}

export function isOutageStatus(status: number): boolean {
  return status === 408 || status === 429 || status >= 500;
}
