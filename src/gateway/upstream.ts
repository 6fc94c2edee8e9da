import type { IncomingHttpHeaders } from "node:http";
import { createParser } from "eventsource-parser";
import { type Dispatcher, Pool } from "undici";
import { SallyportError } from "../core/errors.ts";
import type { JsonObject } from "../core/object.ts";
import type { CallContext, Model } from "../guard/middleware.ts";
import { stringifyJson } from "../protocols/json.ts";
import { MAX_BODY_BYTES, parseObject, readBody } from "./body.ts";
import { forwardable } from "./headers.ts";

/** As long as OpenAI's clients wait, since a reasoning model can be silent for minutes. */
const TIMEOUT_MS = 600_000;

export interface Exchange extends CallContext {
  readonly requestHeaders: IncomingHttpHeaders;
  onReplyHeaders(headers: IncomingHttpHeaders): void;
}

/** The upstream's own refusal, which the caller should get with its status. */
export class UpstreamRefusal extends Error {
  readonly status: number;
  readonly contentType: string;
  readonly body: string;

  constructor(status: number, contentType: string, body: string) {
    super(`The upstream answered ${status}.`);
    this.status = status;
    this.contentType = contentType;
    this.body = body;
  }
}

const failure = (what: string): SallyportError => new SallyportError("UPSTREAM_FAILED", `The upstream ${what}.`);

function asFailure(error: unknown, what: string): Error {
  if (error instanceof SallyportError) return error;
  const { code, name } = error as NodeJS.ErrnoException;
  return failure(`${what} (${code ?? name})`);
}

/** A Chat Completions endpoint, as a model that middleware can wrap. */
export class Upstream implements Model<JsonObject, JsonObject, JsonObject, Exchange> {
  private readonly pool: Pool;
  private readonly path: string;

  constructor(baseUrl: URL) {
    this.pool = new Pool(baseUrl.origin, { headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS });
    this.path = `${baseUrl.pathname.replace(/\/+$/, "")}/chat/completions${baseUrl.search}`;
  }

  async call(request: JsonObject, exchange: Exchange): Promise<JsonObject> {
    const reply = parseObject(await this.read(await this.send(request, exchange)));
    if (reply === undefined) throw failure("did not answer with a JSON object");
    return reply;
  }

  async stream(request: JsonObject, exchange: Exchange): Promise<AsyncIterable<JsonObject>> {
    const response = await this.send(request, exchange);
    if (String(response.headers["content-type"]).includes("json")) {
      await response.body.dump();
      throw failure("did not answer with an event stream");
    }
    return readEvents(response.body);
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }

  private async send(
    request: JsonObject,
    { requestHeaders, signal, onReplyHeaders }: Exchange,
  ): Promise<Dispatcher.ResponseData> {
    const headers = forwardable(requestHeaders);
    headers["content-type"] = "application/json";
    headers["accept-encoding"] = "identity";
    const options = { method: "POST", path: this.path, headers, body: stringifyJson(request), signal };
    const response = await this.pool
      .request(options)
      .catch((error) => Promise.reject(asFailure(error, "could not be reached")));
    const { statusCode } = response;
    onReplyHeaders(forwardable(response.headers));
    if (statusCode < 300) return response;
    const body = await this.read(response);
    // A client that followed a redirect would send its request there unredacted.
    if (statusCode < 400) throw failure(`answered with a redirect (${statusCode}). Give its final URL as the upstream`);
    throw new UpstreamRefusal(statusCode, String(response.headers["content-type"] ?? "text/plain"), body.toString());
  }

  private async read({ body }: Dispatcher.ResponseData): Promise<Buffer> {
    const bytes = await readBody(body).catch((error) => Promise.reject(asFailure(error, "broke off its reply")));
    if (bytes !== undefined) return bytes;
    body.destroy();
    throw failure(`sent more than ${MAX_BODY_BYTES} bytes`);
  }
}

/** Ends normally only if the reply did. Otherwise held text would be released as if it were complete. */
async function* readEvents(body: AsyncIterable<Buffer>): AsyncGenerator<JsonObject> {
  const decoder = new TextDecoder();
  const events: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(data) });
  const unfinished = new Set<unknown>();
  let started = false;
  let done = false;
  let sinceEvent = 0;
  try {
    for await (const bytes of body) {
      parser.feed(decoder.decode(bytes, { stream: true }));
      sinceEvent = events.length > 0 ? 0 : sinceEvent + bytes.length;
      if (sinceEvent > MAX_BODY_BYTES) throw failure(`sent an event of more than ${MAX_BODY_BYTES} bytes`);
      for (const data of events.splice(0)) {
        done ||= data === "[DONE]";
        if (done || data === "") continue;
        const chunk = parseObject(data);
        if (chunk === undefined) throw failure("sent an event that is not a JSON object");
        started = true;
        for (const choice of Array.isArray(chunk.choices) ? chunk.choices : []) {
          if (choice?.finish_reason) unfinished.delete(choice.index);
          else unfinished.add(choice?.index);
        }
        yield chunk;
      }
    }
  } catch (error) {
    if (!done) throw asFailure(error, "broke off its stream");
  }
  if (!done && (!started || unfinished.size > 0)) throw failure("ended its stream before the reply was finished");
}
