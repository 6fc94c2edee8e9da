import type { IncomingMessage, ServerResponse } from "node:http";
import type { ResolvedPolicy } from "../policy/schema.ts";
import { ENDPOINTS } from "../protocols/endpoints.ts";
import { ANTHROPIC, OPENAI, type Provider } from "../protocols/providers.ts";
import { type Callers, takeRequest } from "./callers.ts";
import { DECISIONS_PATH, type DecisionApi } from "./decisions/api.ts";
import { isOperation, OPENAPI } from "./decisions/openapi.ts";
import { readJson } from "./http/body.ts";
import { forwardableQuery } from "./http/headers.ts";
import { assertOwnOrigin } from "./http/origin.ts";
import { respond } from "./http/respond.ts";
import { HttpError, toHttpError } from "./http-error.ts";
import { listModels, MODELS_PATH } from "./models.ts";
import { Exchange, type Network } from "./relay/exchange.ts";
import type { ExchangeReport } from "./relay/report.ts";
import { errorReply, jsonReply, type Reply } from "./reply.ts";

/** What a request is served with. A reload replaces it, and requests in progress keep the old one. */
export interface Site extends Network {
  readonly policy: ResolvedPolicy;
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
  try {
    const reply = await dispatch(site, request, response, { path, query: forwardableQuery(query), provider });
    if (reply !== undefined) await respond(response, reply);
  } catch (error) {
    if (response.headersSent) response.destroy();
    else await respond(response, errorReply(provider, toHttpError(error)));
  }
}

interface Target {
  readonly path: string;
  readonly query: readonly string[];
  readonly provider: Provider;
}

/** Gives the reply, unless it has sent it. */
async function dispatch(
  site: Site,
  request: IncomingMessage,
  response: ServerResponse,
  { path, query, provider }: Target,
): Promise<Reply | undefined> {
  const { method, headers } = request;
  const { allowHosts, maxBodyBytes } = site.policy.gateway;
  assertOwnOrigin(headers, site.host, allowHosts);
  if (method === "GET" && OPEN_PAGES.has(path)) return jsonReply(OPEN_PAGES.get(path));
  const caller = site.callers.identify(headers);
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
  if (method === "POST" && path.startsWith(DECISIONS_PATH) && isOperation(operation))
    return jsonReply(await site.decisions.answer(operation, caller, await readJson(request, maxBodyBytes)));
  const models = method === "GET" ? MODELS_PATH.exec(path) : null;
  if (models !== null) return listModels({ caller, provider, id: models[1], query, headers }, site);
  const guarded = [...FORMATS.keys()].join(", ");
  throw new HttpError(404, "unguarded_path", `This path is not guarded, so it is refused. POST to one of: ${guarded}.`);
}
