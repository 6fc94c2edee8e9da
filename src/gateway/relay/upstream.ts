import type { IncomingHttpHeaders } from "node:http";
import type { Dispatcher } from "undici";
import type { JsonObject } from "../../core/object.ts";
import { upstreamFailure } from "../../protocols/failure.ts";
import type { Provider } from "../../protocols/providers.ts";
import { CROWDED, isCrowded, isShallow, parseObject } from "../../protocols/values.ts";
import type { Upstream } from "../destinations.ts";
import { forwardable, impersonal } from "../http/headers.ts";
import { HttpError } from "../http-error.ts";
import { cancelled, UpstreamRefusal } from "./upstream-errors.ts";

const MAX_REPLY_BYTES = 128 * 1024 * 1024;
/** With this much of a stream unread, the upstream has to wait. */
const HIGH_WATER_BYTES = 64 * 1024;
/** How long a stream may stay open after its last event, before its connection is given up. */
const LINGER_MS = 1000;
const TIMEOUT_CODES = ["UND_ERR_HEADERS_TIMEOUT", "UND_ERR_BODY_TIMEOUT"];

export interface UpstreamRequest {
  readonly provider: Provider;
  /** Below the base URL. */
  readonly path: string;
  readonly query: readonly string[];
  readonly callerHeaders: IncomingHttpHeaders;
  readonly withCallerKey: boolean;
  /** Without one, the request is a GET. */
  readonly body?: string | Buffer;
}

/** One request to an upstream. It takes undici's callbacks, since a stream and a signal cost as much as a scan. */
export class UpstreamCall implements Dispatcher.DispatchHandler {
  status = 0;
  headers: IncomingHttpHeaders = {};
  wasCancelled = false;
  private readonly dispatcher: Dispatcher;
  private readonly upstream: Upstream;
  private controller: Dispatcher.DispatchController | undefined;
  private readonly unread: Buffer[] = [];
  private unreadBytes = 0;
  private isStream = false;
  private isOver = false;
  private isReleased = false;
  private failure: Error | undefined;
  private wake: (() => void) | undefined;

  constructor(dispatcher: Dispatcher, upstream: Upstream) {
    this.dispatcher = dispatcher;
    this.upstream = upstream;
  }

  /** Resolves when the upstream has accepted the request. */
  async send({ provider, path, query, callerHeaders, withCallerKey, body }: UpstreamRequest): Promise<void> {
    const { origin, apiKey, timeoutSeconds } = this.upstream;
    const headers = withCallerKey ? forwardable(callerHeaders) : impersonal(callerHeaders);
    if (apiKey !== undefined) Object.assign(headers, provider.credentials(apiKey));
    if (body !== undefined) headers["content-type"] = "application/json";
    headers["accept-encoding"] = "identity";
    const search = [...this.upstream.query, ...query].join("&");
    const timeout = Math.ceil(timeoutSeconds * 1000);
    const options = {
      origin,
      path: this.upstream.path + path + (search && `?${search}`),
      method: body === undefined ? "GET" : "POST",
      headers,
      body,
      headersTimeout: timeout,
      bodyTimeout: timeout,
    };
    this.dispatcher.dispatch(options, this);
    while (this.status === 0) await this.change();
    if (this.status < 300) return;
    // A client that followed a redirect would send its request there unredacted.
    if (this.status < 400)
      throw upstreamFailure(`answered with a redirect (${this.status}). Give its final URL as the upstream`);
    const message = String(await this.whole());
    // No detector knows every provider's keys, and the caller must not learn this one.
    throw new UpstreamRefusal(this.status, this.headers, apiKey ? message.replaceAll(apiKey, "[API_KEY]") : message);
  }

  async json(): Promise<JsonObject> {
    const bytes = await this.whole();
    if (isCrowded(bytes)) throw upstreamFailure(`answered with ${CROWDED}`);
    const reply = parseObject(bytes);
    if (reply === undefined) throw upstreamFailure("did not answer with a JSON object");
    if (!isShallow(reply)) throw upstreamFailure("answered with JSON that is nested too deeply");
    return reply;
  }

  async *chunks(): AsyncGenerator<Uint8Array> {
    if (/\bjson\b/.test(String(this.headers["content-type"])))
      throw upstreamFailure("did not answer with an event stream");
    this.isStream = true;
    while (this.unread.length > 0 || !this.isOver) {
      if (this.unread.length === 0) await this.change();
      else yield this.take();
    }
  }

  /** After the last event of a stream: lets it end by itself, so that the connection can be used again. */
  release(): void {
    this.isReleased = true;
    if (!this.isOver) setTimeout(() => this.fail(cancelled()), LINGER_MS).unref();
  }

  cancel(): void {
    if (this.isOver || this.isReleased || this.failure !== undefined) return;
    this.wasCancelled = true;
    this.fail(cancelled());
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.controller = controller;
    if (this.failure !== undefined) controller.abort(this.failure);
  }

  onResponseStart(_: unknown, status: number, headers: IncomingHttpHeaders): void {
    if (status < 200) return;
    this.status = status;
    this.headers = headers;
    this.wake?.();
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    this.unread.push(chunk);
    this.unreadBytes += chunk.length;
    if (this.unreadBytes > MAX_REPLY_BYTES) this.fail(upstreamFailure(`sent more than ${MAX_REPLY_BYTES} bytes`));
    else if (this.isStream && this.unreadBytes > HIGH_WATER_BYTES) controller.pause();
    this.wake?.();
  }

  onResponseEnd(): void {
    this.isOver = true;
    this.wake?.();
  }

  onResponseError(_: unknown, { code, name }: NodeJS.ErrnoException): void {
    const what = this.status === 0 ? "could not be reached" : `broke off its ${this.isStream ? "stream" : "reply"}`;
    this.failure ??= TIMEOUT_CODES.includes(String(code))
      ? new HttpError(504, "upstream_timeout", `The upstream was silent for ${this.upstream.timeoutSeconds} seconds.`)
      : upstreamFailure(`${what} (${code ?? name})`);
    this.wake?.();
  }

  private fail(failure: Error): void {
    if (this.isOver) return;
    this.failure ??= failure;
    this.controller?.abort(failure);
    this.wake?.();
  }

  /** Waits for the next callback, unless the call has failed. */
  private change(): Promise<void> {
    if (this.failure !== undefined) throw this.failure;
    return new Promise((resolve) => {
      this.wake = resolve;
    });
  }

  private take(): Buffer {
    const chunks = this.unread.splice(0);
    this.unreadBytes = 0;
    this.controller?.resume();
    return chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
  }

  private async whole(): Promise<Buffer> {
    while (!this.isOver) await this.change();
    return this.take();
  }
}
