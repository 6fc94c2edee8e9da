import { once } from "node:events";
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import type { JsonObject } from "../core/object.ts";
import type { Guard } from "../guard/guard.ts";
import { guardMiddleware } from "../guard/guard-middleware.ts";
import { wrapModel } from "../guard/middleware.ts";
import { chatCompletions } from "../protocols/chat-completions/index.ts";
import { stringifyJson } from "../protocols/json.ts";
import { MAX_BODY_BYTES, parseObject, readBody } from "./body.ts";
import { errorBody, HttpError, toHttpError } from "./http-error.ts";
import { type Exchange, type Upstream, UpstreamRefusal } from "./upstream.ts";

export type Route = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Each request is a run of its own. Its history rebuilds the vault, so the gateway keeps nothing. */
export function chatRoute(guard: Guard, upstream: Upstream): Route {
  const model = wrapModel<JsonObject, JsonObject, JsonObject, Exchange>(upstream, [
    guardMiddleware(guard, chatCompletions()),
  ]);
  return async (request, response) => {
    const params = await readParams(request);
    const run = guard.run();
    const abort = new AbortController();
    response.on("close", () => response.writableFinished || abort.abort());
    let headers: OutgoingHttpHeaders = {};
    const exchange: Exchange = {
      run,
      signal: abort.signal,
      requestHeaders: request.headers,
      onReplyHeaders(received) {
        headers = received;
      },
    };
    try {
      if (params.stream === true) {
        const chunks = await model.stream(params, exchange);
        await sendEvents(response, headers, chunks, abort.signal);
      } else {
        const reply = await model.call(params, exchange);
        send(response, 200, stringifyJson(reply), { ...headers, "content-type": "application/json" });
      }
    } catch (error) {
      if (!(error instanceof UpstreamRefusal)) throw error;
      const { text, reason } = await run.output(error.body, { format: "json" });
      if (reason !== undefined)
        throw new HttpError(error.status, "blocked", `${error.message} Its message is withheld. ${reason}.`);
      send(response, error.status, text, { ...headers, "content-type": error.contentType });
    }
  };
}

async function readParams(request: IncomingMessage): Promise<JsonObject> {
  if ((request.headers["content-encoding"] ?? "identity") !== "identity") {
    throw new HttpError(415, "bad_input", "A compressed request cannot be scanned. Send it without Content-Encoding.");
  }
  const body = Number(request.headers["content-length"]) > MAX_BODY_BYTES ? undefined : await readBody(request);
  if (body === undefined)
    throw new HttpError(413, "limit_exceeded", `The request is larger than ${MAX_BODY_BYTES} bytes.`);
  const params = parseObject(body);
  if (params === undefined) throw new HttpError(400, "bad_input", "The request is not a JSON object in UTF-8.");
  if (typeof (params.stream ?? false) !== "boolean")
    throw new HttpError(400, "bad_input", '"stream" must be true or false.');
  return params;
}

export function send(response: ServerResponse, status: number, body: string, headers: OutgoingHttpHeaders): void {
  response.writeHead(status, { ...headers, "content-length": Buffer.byteLength(body) }).end(body);
}

async function sendEvents(
  response: ServerResponse,
  headers: OutgoingHttpHeaders,
  chunks: AsyncIterable<JsonObject>,
  signal: AbortSignal,
) {
  const event = (data: JsonObject) => `data: ${stringifyJson(data)}\n\n`;
  response
    .writeHead(200, { ...headers, "content-type": "text/event-stream", "cache-control": "no-cache" })
    .flushHeaders();
  try {
    for await (const chunk of chunks) {
      if (!response.write(event(chunk))) await once(response, "drain", { signal });
    }
    response.end("data: [DONE]\n\n");
  } catch (error) {
    // Clients throw on an error event. Merely ending the stream would pass for a complete reply.
    response.end(event(errorBody(toHttpError(error))));
  }
}
