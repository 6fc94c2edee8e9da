import { type Agent, getDefaultModel, Handoff, type Model, type ModelProvider, Runner } from "@openai/agents";
import type { Guard } from "../../guard/guard.ts";
import type { AdapterOptions } from "../turn.ts";
import { GuardedModel } from "./model.ts";
import { ToolGate } from "./tool-gate.ts";

export interface AgentOptions extends AdapterOptions {
  /** Finds the models that agents give by name. Defaults to the SDK's own. A runner's provider is not used. */
  modelProvider?: ModelProvider;
}

// biome-ignore lint/suspicious/noExplicitAny: the SDK's own type for an agent of any context and output.
type AnyAgent = Agent<any, any>;

/** A guarded model alone. A call that may not run is taken out of the reply, and a notice takes its place. */
export function guardModel(guard: Guard, model: Model, options: AdapterOptions = {}): Model {
  return new GuardedModel(guard, options, () => model);
}

/**
 * A guarded copy of an agent, and of each that it can hand off to. The model is told of a denied call, and one
 * that needs approval becomes one of the run's `interruptions`.
 *
 * @example
 * const result = await new Runner({ traceIncludeSensitiveData: false }).run(guardAgent(guard, agent), "Hello");
 */
export function guardAgent<Given extends AnyAgent>(guard: Guard, agent: Given, options: AgentOptions = {}): Given {
  const copies = new Map<AnyAgent, AnyAgent>();
  const resolve = (model: AnyAgent["model"]) => {
    if (typeof model !== "string") return model;
    return (options.modelProvider ?? new Runner().config.modelProvider).getModel(model || getDefaultModel());
  };
  const copyOf = (original: AnyAgent): AnyAgent => {
    if (copies.has(original)) return copies.get(original)!;
    const gate = new ToolGate();
    const model = new GuardedModel(guard, options, () => resolve(original.model), gate);
    const copy = original.clone({ model, modelSettings: original.modelSettings });
    // Agents may hand off to each other in a circle.
    copies.set(original, copy).set(copy, copy);
    // This also has the tools of its MCP servers.
    const getAllTools = copy.getAllTools.bind(copy);
    copy.getAllTools = async (...context) => (await getAllTools(...context)).map((tool) => gate.cover(tool));
    // A clone has the guarded model, and needs the gate that goes with it.
    copy.clone = (changes) => guardAgent(guard, original.clone(changes), options);
    copy.handoffs = original.handoffs.map((each) =>
      each instanceof Handoff ? each.clone({ agent: copyOf(each.agent) }) : copyOf(each),
    );
    return copy;
  };
  return copyOf(agent) as Given;
}
