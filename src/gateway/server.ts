import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Guard } from "../guard/guard.ts";
import { chatRoute, type Route, send } from "./chat-route.ts";
import { isLocal } from "./headers.ts";
import { errorBody, HttpError, toHttpError } from "./http-error.ts";
import { Upstream } from "./upstream.ts";

export interface GatewayOptions {
  readonly guard: Guard;
  /** A base URL, such as `http://localhost:11434/v1`. */
  readonly upstream: URL;
  /** 0 picks a free one. */
  readonly port: number;
}

export interface Gateway {
  readonly url: string;
  /** Stops taking requests, and waits for those in progress. */
  close(): Promise<void>;
}

const HOST = "127.0.0.1";
const JSON_TYPE = { "content-type": "application/json" };
const CHAT = "POST /v1/chat/completions";

export async function startGateway({ guard, upstream: baseUrl, port }: GatewayOptions): Promise<Gateway> {
  const upstream = new Upstream(baseUrl);
  const routes = new Map<string, Route>([
    [CHAT, chatRoute(guard, upstream)],
    ["GET /healthz", async (_, response) => send(response, 200, '{"status":"ok"}', JSON_TYPE)],
  ]);

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!isLocal(request.headers))
      throw new HttpError(403, "foreign_origin", "The Host and Origin headers must name this machine.");
    const route = routes.get(`${request.method} ${request.url?.split("?", 1)[0]}`);
    if (route === undefined)
      throw new HttpError(404, "unguarded_path", `This path is not guarded, so it is refused. Use ${CHAT}.`);
    await route(request, response);
  }

  const server = createServer((request, response) => {
    handle(request, response).catch((error: unknown) => {
      const refusal = toHttpError(error);
      if (response.headersSent) response.destroy();
      else send(response, refusal.status, JSON.stringify(errorBody(refusal)), JSON_TYPE);
    });
  });
  await once(server.listen(port, HOST), "listening");

  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), "close");
      // A connection that is kept alive goes idle when its last reply ends.
      const sweep = setInterval(() => server.closeIdleConnections(), 50);
      await closed;
      clearInterval(sweep);
      await upstream.close();
    },
  };
}
