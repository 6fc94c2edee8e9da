import type { IncomingMessage, ServerResponse } from "node:http";
import type { Guard } from "../guard/guard.ts";
import { ENDPOINTS } from "../protocols/endpoints.ts";
import { ANTHROPIC, OPENAI, type Provider } from "../protocols/providers.ts";
import { type Caller, type Callers, takeRequest } from "./callers.ts";
import { serveConsole } from "./console/api.ts";
import { CONSOLE_PATH } from "./console/pages.ts";
import { DECISIONS_PATH, type DecisionApi } from "./decisions/api.ts";
import { isOperation, OPENAPI } from "./decisions/openapi.ts";
import { readJson } from "./http/body.ts";
import { forwardableQuery } from "./http/headers.ts";
import { assertOwnOrigin } from "./http/origin.ts";
import { respond } from "./http/respond.ts";
import { HttpError, toHttpError } from "./http-error.ts";
import { listModels, MODELS_PATH } from "./models.ts";
import { isAdmin, type Operations } from "./operations.ts";
import type { Refusals } from "./refusals.ts";
import { Exchange, type Network } from "./relay/exchange.ts";
import type { ExchangeReport } from "./relay/report.ts";
import { errorReply, jsonReply, type Reply } from "./reply.ts";

/** What a request is served with. A reload replaces it, and requests in progress keep the old one. */
export interface Site extends Network {
  readonly guard: Guard;
  readonly operations: Operations | undefined;
  readonly refusals: Refusals;
  readonly assertReady: () => Promise<void>;
  readonly callers: Callers;
  readonly host: string;
  readonly decisions: DecisionApi;
  readonly onExchange: ((report: ExchangeReport) => void) | undefined;
}

const FORMATS = new Map([...ENDPOINTS].map(([path, format]) => [`/v1${path}`, format]));
const OPEN_PAGES = new Map<string, unknown>([
  ["/healthz", { status: "ok" }],
  [`${DECISIONS_PATH}openapi.json`, OPENAPI],
]);

/** Never rejects. */
export async function handle(site: Site, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const url = request.url ?? "";
  const mark = url.indexOf("?");
  const [path, query] = mark < 0 ? [url, ""] : [url.slice(0, mark), url.slice(mark + 1)];
  const speaksAnthropic = path.startsWith("/v1/messages") || request.headers["anthropic-version"] !== undefined;
  const provider = FORMATS.get(path)?.provider ?? (speaksAnthropic ? ANTHROPIC : OPENAI);
  const visit: Visit = { path, query: forwardableQuery(query), provider };
  try {
    assertOwnOrigin(request.headers, site.host, site.guard.policy.gateway.allowHosts);
    const isOwnPage = request.method === "GET" || path.startsWith(CONSOLE_PATH);
    const reply =
      (isOwnPage && (await ownPage(site, request, path))) || (await dispatch(site, request, response, visit));
    if (reply !== undefined) await respond(response, reply);
  } catch (error) {
    if (response.headersSent) response.destroy();
    else {
      const refusal = toHttpError(error);
      // A GET carries nothing to refuse.
      const recorded =
        request.method === "GET" ? refusal : await site.refusals.record(refusal, site.guard, visit.caller);
      await respond(response, errorReply(provider, recorded));
    }
  }
}

/** What the gateway serves of itself. */
async function ownPage(site: Site, request: IncomingMessage, path: string): Promise<Reply | undefined> {
  const { operations, guard } = site;
  if (OPEN_PAGES.has(path)) return jsonReply(OPEN_PAGES.get(path));
  if (path === "/readyz") return site.assertReady().then(() => jsonReply({ status: "ok" }));
  if (operations === undefined) return undefined;
  if (path.startsWith(CONSOLE_PATH)) return serveConsole(operations, guard, request, path.slice(CONSOLE_PATH.length));
  if (path === "/" || `${path}/` === CONSOLE_PATH)
    return { status: 302, headers: { location: `.${CONSOLE_PATH}` }, body: "" };
  if (path !== "/metrics") return undefined;
  if (!isAdmin(operations, request.headers)) site.callers.identify(request.headers);
  const { registry } = operations.metrics;
  return { status: 200, headers: { "content-type": registry.contentType }, body: await registry.metrics() };
}

interface Visit {
  readonly path: string;
  readonly query: readonly string[];
  readonly provider: Provider;
  /** Once it is known. */
  caller?: Caller;
}

/** Gives the reply, unless it has sent it. */
async function dispatch(
  site: Site,
  request: IncomingMessage,
  response: ServerResponse,
  visit: Visit,
): Promise<Reply | undefined> {
  const { method, headers } = request;
  const { path, query, provider } = visit;
  const { maxBodyBytes } = site.guard.policy.gateway;
  const caller = site.callers.identify(headers);
  visit.caller = caller;
  site.operations?.observer.assertReady?.();
  if (caller.key?.requestsPerMinute !== undefined) await takeRequest(caller, caller.key.requestsPerMinute);

  const format = method === "POST" ? FORMATS.get(path) : undefined;
  if (format !== undefined) {
    const body = await readJson(request, maxBodyBytes);
    const exchange = new Exchange({ caller, format, path: path.slice("/v1".length), query, headers, body }, site);
    response.on("close", () => exchange.cancel());
    try {
      await respond(response, await exchange.reply());
    } finally {
      await exchange.close();
      site.onExchange?.(exchange.report);
    }
    return undefined;
  }

  const operation = path.slice(DECISIONS_PATH.length);
  if (method === "POST" && path.startsWith(DECISIONS_PATH) && isOperation(operation)) {
    const leaving = new AbortController();
    response.on("close", () => response.writableEnded || leaving.abort());
    return jsonReply(
      await site.decisions.answer(operation, caller, await readJson(request, maxBodyBytes), leaving.signal),
    );
  }
  const models = method === "GET" ? MODELS_PATH.exec(path) : null;
  if (models !== null) return listModels({ caller, provider, id: models[1], query, headers }, site);
  // This status tells a client to fall back to HTTP, where a 404 has it try again.
  if (headers.upgrade?.toLowerCase() === "websocket")
    throw new HttpError(426, "unguarded_path", "WebSockets are not guarded, so they are refused. Use HTTP.");
  const guarded = [...FORMATS.keys()].join(", ");
  throw new HttpError(404, "unguarded_path", `This path is not guarded, so it is refused. POST to one of: ${guarded}.`);
}
