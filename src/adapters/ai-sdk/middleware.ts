import type { LanguageModelMiddleware } from "ai";
import type { Guard } from "../../guard/guard.ts";
import { assertTiers, type Tier } from "../../routing/tiers.ts";
import { type AdapterOptions, Turn } from "../turn.ts";
import { historyHiddenBy, readParams } from "./prompt.ts";
import { type Gate, guardGenerated } from "./reply.ts";
import { guardStream } from "./stream.ts";
import type { CallOptions, Model } from "./types.ts";

export interface AiSdkOptions extends AdapterOptions {
  /** Tried in turn when the model before is down. A model without a tier is Frontier. */
  fallback?: readonly { model: Model; tier?: Tier }[];
  /** Lets a request for a Confidential model reach a Frontier one. For one call: `providerOptions.sallyport.consent`. */
  consent?: boolean;
}

export function createMiddleware(guard: Guard, options: AiSdkOptions, gate?: Gate): LanguageModelMiddleware {
  async function call<Result>(
    model: Model,
    params: CallOptions,
    send: (model: Model, params: CallOptions, turn: Turn) => Promise<Result>,
  ): Promise<Result> {
    const turn = new Turn(guard, options, readParams(params), params.responseFormat?.type === "json" ? "json" : "text");
    return turn.attempt(async () => {
      turn.assertHistory(historyHiddenBy(params));
      const guarded = { ...params, ...(await turn.admit()) };
      const models = permitted(turn, model, params, options);
      for (const each of models.slice(0, -1)) {
        try {
          return await send(each, guarded, turn);
        } catch (error) {
          // The SDK sets this for a failed connection, 408, 409, 429 and 5xx. A refusal is not an outage.
          if ((error as { isRetryable?: boolean })?.isRetryable !== true) throw error;
        }
      }
      return send(models.at(-1)!, guarded, turn);
    });
  }
  return {
    specificationVersion: "v4",
    wrapGenerate: ({ model, params }) =>
      call(model, params, async (each, guarded, turn) => guardGenerated(turn, gate, await each.doGenerate(guarded))),
    wrapStream: ({ model, params }) =>
      call(model, params, async (each, guarded, turn) => {
        const result = await each.doStream(guarded);
        return { ...result, stream: guardStream(turn, gate, result.stream) };
      }),
  };
}

function permitted(turn: Turn, model: Model, { providerOptions }: CallOptions, options: AiSdkOptions): Model[] {
  const named = (each: { model: Model; tier?: Tier | undefined }) => ({ ...each, id: each.model.modelId });
  const consent = (providerOptions?.sallyport?.consent ?? options.consent) === true;
  const plan = turn.plan(named({ model, tier: options.tier }), options.fallback?.map(named), consent);
  // Vercel's AI Gateway falls back by itself, to models whose provider can read the prompt.
  const remote = [providerOptions?.gateway?.models ?? []].flat().map((id) => ({ id: String(id) }));
  if (!plan.allowsFrontier) assertTiers({ primary: plan.first[0], fallback: remote });
  return [...plan.first, ...plan.fallback].map((each) => each.model);
}
