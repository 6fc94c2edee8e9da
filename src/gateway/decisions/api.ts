import type { ValidateFunction } from "ajv";
import type { Decision, Outcome, ToolCall } from "../../core/decision.ts";
import type { JsonObject } from "../../core/object.ts";
import type { ScanResult } from "../../core/scanning.ts";
import type { InputOptions } from "../../guard/run.ts";
import type { Caller } from "../callers.ts";
import { HttpError } from "../http-error.ts";
import { type Access, OpenRuns, type RunFields, tokenRefusal } from "./open-runs.ts";
import { OPERATIONS, type Operation } from "./openapi.ts";

export const DECISIONS_PATH = "/sallyport/v1/";

export interface DecisionReport extends Omit<RunFields, "runToken"> {
  /** The name of the gateway key, or "". */
  readonly key: string;
  readonly decision: Omit<Decision, "input">;
}

/** The fields of any operation. Its schema has seen to those that it needs. */
type Fields = RunFields & ToolCall & Outcome & InputOptions & { text: string; sequence: number; schema?: object };

/** A run's methods over HTTP, for programs in other languages. */
export class DecisionApi {
  private readonly runs = new OpenRuns();
  private readonly onDecision: ((report: DecisionReport) => void) | undefined;
  private validators: Promise<Map<string, ValidateFunction>> | undefined;

  constructor(onDecision?: (report: DecisionReport) => void) {
    this.onDecision = onDecision;
  }

  async answer(operation: Operation, caller: Caller, body: JsonObject): Promise<JsonObject> {
    const fields = await this.checked(operation, body);
    const access = this.runs.access(caller, fields);
    // Without the token, the agent could pass its own words off as the user's, or end the run.
    if (fields.runId !== undefined && !access.isOwner && operation !== "inspect") throw tokenRefusal();
    const answer = await this.perform(operation, caller, access, fields);
    if (fields.runId === undefined) await access.run.end();
    return { id: body.id, ...answer, runToken: access.issued };
  }

  private async perform(operation: Operation, caller: Caller, access: Access, fields: Fields): Promise<JsonObject> {
    const { run } = access;
    const { text, role, format, call, tool, sequence, result, costCents, latencyMs, tokens } = fields;
    switch (operation) {
      case "scan":
        return scanned(await run.input(text, { role, format, call }));
      case "restore":
        return scanned(await run.output(text, { format }));
      case "inspect":
        return this.inspect(caller, access, fields);
      case "record":
        await run.record(
          { action: "allow", tool, sequence, input: undefined },
          { result, costCents, latencyMs, tokens },
        );
        return {};
      case "end":
        this.runs.forget(caller, fields.runId!);
        await run.end();
        return {};
    }
  }

  private async inspect(caller: Caller, { run, isOwner }: Access, fields: Fields): Promise<JsonObject> {
    const { runId, tool, toolVersion, estimatedCostCents } = fields;
    run.declareTools([{ name: tool, schema: fields.schema }]);
    const { input, ...decision } = await run.inspect({ tool, input: fields.input, toolVersion, estimatedCostCents });
    this.onDecision?.({ key: caller.id, runId, agentId: run.agentId, decision });
    const { action, violation, wouldBe, sequence } = decision;
    return { action, violation, wouldBe, ...(isOwner && action === "allow" && { sequence, input }) };
  }

  private async checked(operation: Operation, body: JsonObject): Promise<Fields> {
    this.validators ??= compileValidators();
    const validate = (await this.validators).get(operation)!;
    // Other languages write null for a field that they leave out.
    const fields = Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null));
    if (validate(fields)) return fields as unknown as Fields;
    const { instancePath, message, params } = validate.errors![0]!;
    const subject = instancePath === "" ? "The request" : `"${instancePath.slice(1)}"`;
    const choices = params.allowedValues ? `: ${params.allowedValues.join(", ")}` : "";
    throw new HttpError(400, "bad_input", `${subject} ${message}${choices}.`);
  }
}

function scanned({ text, blocked, findings, reason }: ScanResult): JsonObject {
  return { text, blocked, findings, reason };
}

async function compileValidators(): Promise<Map<string, ValidateFunction>> {
  const ajv = new (await import("ajv")).Ajv();
  return new Map(Object.entries(OPERATIONS).map(([name, { request }]) => [name, ajv.compile(request)]));
}
