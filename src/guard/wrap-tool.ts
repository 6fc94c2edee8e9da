import type { Decision, ToolDefinition } from "../core/decision.ts";
import { SallyportError } from "../core/errors.ts";
import type { Run } from "./run.ts";
import { guardError, guardResult } from "./tool-result.ts";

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
    if (rest.some((each) => typeof each === "string"))
      throw new SallyportError(
        "BAD_INPUT",
        "Only a tool's first parameter is inspected. Pass its arguments as one object.",
      );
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
