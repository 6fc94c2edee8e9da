import type { ResolvedPolicy } from "../policy/schema.ts";
import type { Guard } from "./guard.ts";
import type { CallContext, Middleware } from "./middleware.ts";
import type { Run } from "./run.ts";

/** Knows where text sits in one wire format, and sends it through a run. It holds no policy. */
export interface Protocol<Params, Reply, Chunk> {
  /** Throws a `BLOCKED` error if any text is blocked. Must not change `params` itself. */
  guardRequest(run: Run, params: Params, policy?: ResolvedPolicy): Promise<Params>;
  guardReply(run: Run, reply: Reply, params: Params): Promise<Reply>;
  guardStream(run: Run, chunks: AsyncIterable<Chunk>, params: Params): AsyncIterable<Chunk>;
}

/** The guard as middleware: it redacts the request, and restores the reply, whole or streamed. */
export function guardMiddleware<Params, Reply, Chunk>(
  guard: Guard,
  protocol: Protocol<Params, Reply, Chunk>,
): Middleware<Params, Reply, Chunk> {
  const runOf = (context: CallContext): Run => {
    context.run ??= guard.run();
    return context.run;
  };
  return {
    id: "sallyport",
    rewrite: (params, context) => protocol.guardRequest(runOf(context), params, guard.policy),
    wrapCall: async (next, params, context) => protocol.guardReply(runOf(context), await next(params), params),
    wrapStream: async (next, params, context) => protocol.guardStream(runOf(context), await next(params), params),
  };
}
