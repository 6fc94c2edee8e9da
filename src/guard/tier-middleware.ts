import { assertTiers, type TierRequest } from "../routing/tiers.ts";
import type { CallContext, Middleware } from "./middleware.ts";

/**
 * The tier policy as middleware, for a router of your own. `routeOf` names the models that a call could
 * reach. Put it last, so that it sees what other middleware made of the call. A refusal is a `BLOCKED` error.
 */
export function tierMiddleware<Params, Reply, Chunk, Context extends CallContext = CallContext>(
  routeOf: (params: Params, context: Context) => TierRequest,
): Middleware<Params, Reply, Chunk, Context> {
  const checked = async <Result>(next: (params: Params) => Promise<Result>, params: Params, context: Context) => {
    assertTiers(routeOf(params, context));
    return next(params);
  };
  return { id: "sallyport-tiers", wrapCall: checked, wrapStream: checked };
}
