import type { IncomingHttpHeaders } from "node:http";
import type { Provider } from "../protocols/providers.ts";
import type { Caller } from "./callers.ts";
import { getsCallerKey } from "./destinations.ts";
import { forwardable } from "./http/headers.ts";
import type { Network } from "./relay/exchange.ts";
import { UpstreamCall } from "./relay/upstream.ts";
import { UpstreamRefusal } from "./relay/upstream-errors.ts";
import { jsonReply, type Reply } from "./reply.ts";

/** The list, or one model. A name that could leave this path, or hold an address, does not match. */
export const MODELS_PATH = /^\/v1\/models(?:\/((?:\w[\w.:-]{0,99}(?:\/|%2F)){0,3}\w[\w.:-]{0,99}))?$/;

export interface ModelsRequest {
  readonly caller: Caller;
  readonly provider: Provider;
  readonly id: string | undefined;
  readonly query: readonly string[];
  readonly headers: IncomingHttpHeaders;
}

/** Where the policy has routes, those are the models. Otherwise the upstream is asked. */
export async function listModels(request: ModelsRequest, { destinations, dispatcher }: Network): Promise<Reply> {
  const { caller, provider, id, query, headers } = request;
  const names = destinations.routeNames(caller);
  if (names !== undefined && id === undefined) return jsonReply(provider.modelList(names.map(provider.model)));
  const route = destinations.routeFor(id && decodeURIComponent(id), provider, caller);
  if (route.name !== undefined) return jsonReply(provider.model(route.name));

  const { upstream, model = id } = route.primary;
  const call = new UpstreamCall(dispatcher, upstream);
  const path = model === undefined ? "/models" : `/models/${model}`;
  try {
    await call.send({ provider, path, query, callerHeaders: headers, withCallerKey: getsCallerKey(route, upstream) });
    return jsonReply(await call.json(), forwardable(call.headers));
  } catch (error) {
    call.cancel();
    if (error instanceof UpstreamRefusal) return error.guardedBy(caller.guard.run({ scope: caller.id }));
    throw error;
  }
}
