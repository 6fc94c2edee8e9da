import { setTimeout as delay } from "node:timers/promises";
import { createParser } from "eventsource-parser";
import { Agent, type Dispatcher, request } from "undici";
import { SallyportError } from "../../core/errors.ts";
import { stringifyJson } from "../../core/json.ts";
import { asObject, asString } from "../../protocols/values.ts";
import { parseMessages } from "./framing.ts";
import { errorMessage, INTERNAL_ERROR, isStateless, MAX_MESSAGE_BYTES, type Message, tooLong } from "./json-rpc.ts";
import { mirroredHeaders } from "./mirrored-headers.ts";
import type { ServerTransport } from "./transport.ts";

const RETRY_MS = 1000;
const GOODBYE_MS = 2000;

export interface HttpServer {
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly inputSchemaOf: (tool: unknown) => unknown;
}

/** Where a stream of events has got to, so that it can be taken up again. */
interface Cursor {
  lastEventId?: string | undefined;
  retryMs: number;
}

/** Streamable HTTP, with a session or without. Redirects are not followed. */
export class HttpTransport implements ServerTransport {
  private readonly server: HttpServer;
  private readonly dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  private readonly session: Record<string, string> = {};
  private readonly open = new Map<unknown, { abort: AbortController; message: Message; done: Promise<void> }>();
  private take!: (message: Message) => Promise<void>;
  private end!: { resolve: (status: number) => void; reject: (error: Error) => void };
  /** A server must have a notification, such as the end of the handshake, before what follows it. */
  private delivered: Promise<unknown> = Promise.resolve();

  constructor(server: HttpServer) {
    this.server = server;
  }

  listen(take: (message: Message) => Promise<void>): Promise<number> {
    this.take = take;
    return new Promise((resolve, reject) => {
      this.end = { resolve, reject };
    });
  }

  readonly send = (message: Message): void => {
    const { id, method, params } = message;
    const cancelled = method === "notifications/cancelled" ? this.open.get(asObject(params).requestId) : undefined;
    cancelled?.abort.abort();
    // Without a session, hanging up is how a request is cancelled.
    if (cancelled !== undefined && isStateless(cancelled.message.params)) return;
    if (id === undefined || method === undefined) {
      this.delivered = this.delivered.then(() => this.notify(message)).catch(() => {});
      return;
    }
    const abort = new AbortController();
    const done = this.delivered.then(() => this.exchange(message, abort.signal)).finally(() => this.open.delete(id));
    this.open.set(id, { abort, message, done });
  };

  async close(signal?: NodeJS.Signals): Promise<void> {
    const owed = [...this.open.values()].filter(({ message }) => message.method !== "subscriptions/listen");
    if (signal === undefined) await Promise.all([this.delivered, ...owed.map(({ done }) => done)]);
    if (this.session["mcp-session-id"]) await this.fetch("DELETE", {}, AbortSignal.timeout(GOODBYE_MS)).catch(() => {});
    this.end.resolve(0);
  }

  private async notify(message: Message): Promise<void> {
    await (await this.post(message)).body.dump();
    if (message.method === "notifications/initialized") void this.follow({ retryMs: RETRY_MS }, this.take, () => true);
  }

  /** Every request gets an answer, if only an error. */
  private async exchange(message: Message, signal: AbortSignal): Promise<void> {
    const { id, method } = message;
    let isAnswered = false;
    const take = (reply: Message): Promise<void> => {
      if (reply.method !== undefined) return this.take(reply);
      isAnswered = true;
      const version = method === "initialize" && asString(asObject(reply.result).protocolVersion);
      if (version) this.session["mcp-protocol-version"] = version;
      // An error from before the body was read has no id.
      return this.take({ ...reply, id: reply.id ?? id });
    };
    let problem: string;
    try {
      const response = await this.post(message, signal);
      const session = response.headers["mcp-session-id"];
      if (method === "initialize" && typeof session === "string") this.session["mcp-session-id"] = session;
      const cursor: Cursor = { retryMs: RETRY_MS };
      await read(response, cursor, take).catch((error) => {
        if (cursor.lastEventId === undefined || error instanceof SallyportError) throw error;
      });
      if (cursor.lastEventId !== undefined) await this.follow(cursor, take, () => !isAnswered, signal);
      const { statusCode } = response;
      const help = statusCode === 401 || statusCode === 403 ? " Give its credentials with --header." : "";
      problem = `The server gave status ${statusCode} and no answer.${help}`;
    } catch (error) {
      const { code, name } = error as NodeJS.ErrnoException;
      problem = error instanceof SallyportError ? error.message : `The server cannot be reached (${code ?? name}).`;
    }
    if (!isAnswered && !signal.aborted) await this.take(errorMessage(id, INTERNAL_ERROR, `[Sallyport] ${problem}`));
  }

  /** Reads a stream again each time it ends, for as long as it is wanted and the server offers it. */
  private async follow(cursor: Cursor, take: typeof this.take, isWanted: () => boolean, signal?: AbortSignal) {
    while (isWanted()) {
      const resume: Record<string, string> = cursor.lastEventId ? { "last-event-id": cursor.lastEventId } : {};
      const response = await this.fetch("GET", resume, signal).catch(() => undefined);
      if (response?.statusCode !== 200) return void response?.body.dump();
      await read(response, cursor, take, isWanted).catch(() => {});
      if (isWanted()) await delay(cursor.retryMs);
    }
  }

  private async post(message: Message, signal?: AbortSignal): Promise<Dispatcher.ResponseData> {
    const mirrored = mirroredHeaders(message, this.server.inputSchemaOf(asObject(message.params).name));
    const headers = { ...mirrored, "content-type": "application/json" };
    const response = await this.fetch("POST", headers, signal, stringifyJson(message));
    if (response.statusCode === 404 && this.session["mcp-session-id"] !== undefined)
      this.end.reject(new SallyportError("UPSTREAM_FAILED", "The server has ended the session."));
    return response;
  }

  private fetch(method: string, own: Record<string, string>, signal?: AbortSignal, body?: string) {
    const headers = { ...this.server.headers, ...this.session, ...own, accept: "application/json, text/event-stream" };
    return request(this.server.url, { method, headers, body, signal, dispatcher: this.dispatcher });
  }
}

async function read(
  { headers, body }: Dispatcher.ResponseData,
  cursor: Cursor,
  take: (message: Message) => Promise<void>,
  isWanted = () => true,
): Promise<void> {
  const isStream = String(headers["content-type"]).startsWith("text/event-stream");
  const decoder = new TextDecoder();
  const texts: string[] = [];
  const parser = createParser({
    onEvent({ id, data }) {
      cursor.lastEventId = id ?? cursor.lastEventId;
      texts.push(data);
    },
    onRetry(ms) {
      cursor.retryMs = ms;
    },
  });
  const flush = async (): Promise<void> => {
    const messages = texts.splice(0).flatMap((text) => parseMessages(text) ?? []);
    for (const message of messages) if (message.jsonrpc !== undefined) await take(message);
  };
  let whole = "";
  let held = 0;
  for await (const bytes of body) {
    const text = decoder.decode(bytes, { stream: true });
    if (isStream) parser.feed(text);
    else whole += text;
    held = texts.length > 0 ? 0 : held + bytes.length;
    if (held > MAX_MESSAGE_BYTES) throw tooLong();
    await flush();
    if (!isWanted()) return;
  }
  texts.push(whole);
  await flush();
}
