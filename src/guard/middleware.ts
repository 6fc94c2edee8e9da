import type { Run } from "./run.ts";

/** Travels with one call, through every hook. */
export interface CallContext {
  signal?: AbortSignal;
  /** The run that the guard uses. Without one, each call is a run of its own. */
  run?: Run;
}

type Stream<Chunk> = AsyncIterable<Chunk> | Promise<AsyncIterable<Chunk>>;

/** Any pair of functions that call a model. Either may be left out. */
export interface Model<Params, Reply, Chunk, Context extends CallContext = CallContext> {
  call?(params: Params, context: Context): Promise<Reply>;
  stream?(params: Params, context: Context): Stream<Chunk>;
}

export interface WrappedModel<Params, Reply, Chunk, Context extends CallContext = CallContext> {
  call(params: Params, context?: Context): Promise<Reply>;
  stream(params: Params, context?: Context): Promise<AsyncIterable<Chunk>>;
}

export interface Middleware<Params, Reply, Chunk, Context extends CallContext = CallContext> {
  readonly id: string;
  rewrite?(params: Params, context: Context): Params | Promise<Params>;
  wrapCall?(next: (params: Params) => Promise<Reply>, params: Params, context: Context): Promise<Reply>;
  wrapStream?(next: (params: Params) => Promise<AsyncIterable<Chunk>>, params: Params, context: Context): Stream<Chunk>;
}

/**
 * Puts middleware around a model. All rewrites run first, in list order. Wrappers then nest, with
 * the first outermost. The first error ends the call.
 */
export function wrapModel<Params, Reply, Chunk, Context extends CallContext = CallContext>(
  model: Model<Params, Reply, Chunk, Context>,
  chain: readonly Middleware<NoInfer<Params>, NoInfer<Reply>, NoInfer<Chunk>, NoInfer<Context>>[],
): WrappedModel<Params, Reply, Chunk, Context> {
  const rewrite = async (params: Params, context: Context): Promise<Params> => {
    let rewritten = params;
    for (const middleware of chain) if (middleware.rewrite) rewritten = await middleware.rewrite(rewritten, context);
    return rewritten;
  };
  const call = async (index: number, params: Params, context: Context): Promise<Reply> => {
    const middleware = chain[index];
    if (middleware === undefined) return model.call ? model.call(params, context) : missing("call");
    const next = (nextParams: Params) => call(index + 1, nextParams, context);
    return middleware.wrapCall ? middleware.wrapCall(next, params, context) : next(params);
  };
  const stream = async (index: number, params: Params, context: Context): Promise<AsyncIterable<Chunk>> => {
    const middleware = chain[index];
    if (middleware === undefined) return model.stream ? model.stream(params, context) : missing("stream");
    const next = (nextParams: Params) => stream(index + 1, nextParams, context);
    return middleware.wrapStream ? middleware.wrapStream(next, params, context) : next(params);
  };
  // Each call gets a context of its own, so that middleware can key its state by it.
  return {
    async call(params, given) {
      const context = { ...given } as Context;
      return call(0, await rewrite(params, context), context);
    },
    async stream(params, given) {
      const context = { ...given } as Context;
      return stream(0, await rewrite(params, context), context);
    },
  };
}

function missing(name: string): never {
  throw new TypeError(`The model that was wrapped has no ${name} function.`);
}
