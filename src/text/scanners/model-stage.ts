import { SallyportError } from "../../core/errors.ts";
import { MAX_MODEL_TEXT, type ScoredSpan, type SpanModel } from "../../core/plugins.ts";
import type { Stage } from "./scanner.ts";

/** Holds a text until it is whole, has a model read it, and leaves the rest to `finish`. */
export function modelStage(
  model: SpanModel,
  finish: (text: string, spans: readonly ScoredSpan[]) => string | Promise<string>,
): Stage {
  let held = "";
  const push = (chunk: string): string => {
    held += chunk;
    if (held.length <= MAX_MODEL_TEXT) return "";
    throw new SallyportError("LIMIT_EXCEEDED", `a model reads at most ${MAX_MODEL_TEXT} characters of one text`);
  };
  return {
    push,
    end(chunk) {
      push(chunk);
      return /\p{L}/u.test(held) ? model(held).then((spans) => finish(held, spans)) : finish(held, []);
    },
  };
}
