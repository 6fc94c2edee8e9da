import type { ToolCall } from "../core/decision.ts";
import type { JsonObject } from "../core/object.ts";
import type { Guard } from "../guard/guard.ts";
import { answerLines } from "./json-lines.ts";
import { loadGuard } from "./load-guard.ts";
import type { PolicyFlags } from "./load-policy.ts";
import { forEachSource } from "./sources.ts";
import { BLOCKED, CommandError, DONE } from "./status.ts";

export async function check(files: string[], flags: PolicyFlags): Promise<number> {
  const guard = await loadGuard(flags);
  let anyHeld = false;
  const status = await forEachSource(files, (chunks, name) =>
    answerLines(chunks, name, async (line) => {
      const answer = await checkLine(guard, line);
      anyHeld ||= answer.action !== "allow";
      return answer;
    }),
  );
  return Math.max(status, anyHeld ? BLOCKED : DONE);
}

async function checkLine(guard: Guard, line: JsonObject): Promise<JsonObject> {
  const { id, tool, schema, result, costCents, latencyMs } = line;
  if (typeof tool !== "string" || tool === "") throw new CommandError('it needs "tool", a name');
  const runId = nameIn(line, "runId");
  const toolVersion = nameIn(line, "toolVersion");
  const estimatedCostCents = line.estimatedCostCents ?? undefined;
  const run = guard.run({ runId, agentId: nameIn(line, "agentId") });
  run.declareTools([{ name: tool, schema: schema as object | undefined }]);
  const decision = await run.inspect({ ...line, toolVersion, estimatedCostCents } as ToolCall);
  if ((result ?? costCents ?? latencyMs) !== undefined) await run.record(decision, line);
  if (runId === undefined) await run.end();
  return { id, action: decision.action, violation: decision.violation, wouldBe: decision.wouldBe };
}

function nameIn(line: JsonObject, key: string): string | undefined {
  const value = line[key] ?? undefined;
  if (typeof value === "object") throw new CommandError(`its "${key}" must be a string`);
  return value === undefined ? undefined : String(value);
}
