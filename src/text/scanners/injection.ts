import type { SpanModel } from "../../core/plugins.ts";
import type { Channel } from "../injection/cues.ts";
import { Model } from "../injection/model.ts";
import { PassageMemory } from "../injection/passage-memory.ts";
import weights from "../injection/weights.json" with { type: "json" };
import { PassageSearch } from "../injection/windows.ts";
import { modelStage } from "./model-stage.ts";
import { actionFor, type InjectionActions, PassageHandler } from "./passage-handler.ts";
import { PASS_THROUGH, type StageScanner } from "./scanner.ts";

const ID = "injection";
const models: Partial<Record<Channel, Model>> = {};

/** The built-in detector of prompt injection. `threshold` is the risk from which a sentence is flagged. */
export function injectionScanner(options: InjectionActions & { readonly threshold: number }): StageScanner {
  const threshold = Math.log(options.threshold / (1 - options.threshold));
  let memory: PassageMemory | undefined;
  return {
    id: ID,
    direction: "input",
    open(context, log) {
      const action = actionFor(options, context.role);
      if (action === "off") return PASS_THROUGH;
      const channel = context.role === "tool" ? "tool" : "user";
      models[channel] ??= new Model(weights[channel]);
      memory ??= new PassageMemory();
      const find = context.history ? memory.finderFor(context.vault.scope) : undefined;
      const search = new PassageSearch({ channel, model: models[channel], threshold }, find);
      const handler = new PassageHandler(ID, action, context, log);
      const feed = (chunk: string, last: boolean) => handler.handle(chunk, search.push(chunk, last), search.settled);
      return { push: (chunk) => feed(chunk, false), end: (chunk) => feed(chunk, true) };
    },
  };
}

/** The same actions, on the passages that a classifier finds. */
export function injectionModelScanner(options: InjectionActions, model: SpanModel): StageScanner {
  const id = "injectionModel";
  return {
    id,
    direction: "input",
    open(context, log) {
      const action = actionFor(options, context.role);
      if (action === "off") return PASS_THROUGH;
      const handler = new PassageHandler(id, action, context, log);
      return modelStage(model, (text, passages) => handler.handle(text, passages, text.length));
    },
  };
}
