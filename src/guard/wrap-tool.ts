import type { Decision, ToolDefinition } from "../core/decision.ts";
import { SallyportError } from "../core/errors.ts";
import { parseJson, stringifyJson } from "../core/json.ts";
import type { Run } from "./run.ts";

/** A guarded tool was not run. The message is written for the agent. */
export class ToolRefusedError extends SallyportError {
  override readonly name = "ToolRefusedError";
  readonly decision: Decision;

  constructor(decision: Decision) {
    super("BLOCKED", decision.violation!.message);
    this.decision = decision;
  }
}

export interface GuardedTool<Input, Result> extends ToolDefinition {
  estimateCostCents?: (input: Input) => number;
  /** The real cost, once the result is known. */
  costCents?: (result: Result) => number;
}

export function wrapTool<Input, Result, Rest extends unknown[]>(
  run: Run,
  { name: tool, version: toolVersion, estimateCostCents, costCents }: GuardedTool<Input, Awaited<Result>>,
  execute: (input: Input, ...rest: Rest) => Result,
): (input: Input, ...rest: Rest) => Promise<Awaited<Result>> {
  return async (input, ...rest): Promise<Awaited<Result>> => {
    const decision = await run.inspect({ tool, toolVersion, input, estimatedCostCents: estimateCostCents?.(input) });
    if (decision.action !== "allow") throw new ToolRefusedError(decision);
    const started = performance.now();
    let result: Awaited<Result>;
    try {
      result = await execute(decision.input as Input, ...rest);
    } catch (error) {
      await run.record(decision, { result: error, latencyMs: performance.now() - started });
      throw await guardError(run, decision, error);
    }
    await run.record(decision, { result, latencyMs: performance.now() - started, costCents: costCents?.(result) });
    return guardResult(run, decision, result);
  };
}

/** A result with nothing to mask comes back as it is. Any other that is not a string comes back as plain JSON. */
export async function guardResult<Result>(
  run: Run,
  { tool, input }: Pick<Decision, "tool" | "input">,
  result: Result,
): Promise<Result> {
  const isText = typeof result === "string";
  const text: string | undefined = isText ? result : stringifyJson(result);
  if (text === undefined) return result;
  const scanned = await run.input(text, { role: "tool", format: isText ? "text" : "json", call: { tool, input } });
  if (scanned.blocked)
    throw new SallyportError("BLOCKED", `The tool ran, but its result was withheld: ${scanned.reason}`);
  if (scanned.text === text) return result;
  return (isText ? scanned.text : parseJson(scanned.text)) as Result;
}

/** Agents show a tool's error to the model, and it often quotes the restored arguments. */
export async function guardError(run: Run, decision: Decision, error: unknown): Promise<unknown> {
  if (!(error instanceof Error)) return guardResult(run, decision, error);
  const message = await guardResult(run, decision, error.message);
  return message === error.message ? error : Object.assign(new Error(message), { name: error.name });
}
