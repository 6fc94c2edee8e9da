import type { ValidateFunction } from "ajv";
import type { Outcome, ToolCall } from "../../core/decision.ts";
import type { JsonObject } from "../../core/object.ts";
import type { ScanResult } from "../../core/scanning.ts";
import { ObservedRun } from "../../guard/observed-run.ts";
import type { InputOptions } from "../../guard/run.ts";
import type { Caller } from "../callers.ts";
import { HttpError } from "../http-error.ts";
import { type Access, OpenRuns, type RunFields, tokenRefusal } from "./open-runs.ts";
import { OPERATIONS, type Operation } from "./openapi.ts";

export const DECISIONS_PATH = "/sallyport/v1/";

/** The fields of any operation. Its schema has seen to those that it needs. */
type Fields = RunFields &
  ToolCall &
  Outcome &
  InputOptions & { text: string; sequence: number; schema?: object; left?: AbortSignal };

/** A run's methods over HTTP, for programs in other languages. */
export class DecisionApi {
  private readonly runs = new OpenRuns();
  private validators: Promise<Map<string, ValidateFunction>> | undefined;

  /** `left` fires if the client leaves, which ends any wait for approval. */
  async answer(operation: Operation, caller: Caller, body: JsonObject, left: AbortSignal): Promise<JsonObject> {
    const fields = await this.checked(operation, body);
    const access = this.runs.access(caller, fields);
    // Without the token, the agent could pass its own words off as the user's, or end the run.
    if (fields.runId !== undefined && !access.isOwner && operation !== "inspect") throw tokenRefusal();
    const answer = await this.perform(operation, caller, access, { ...fields, left });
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
        return this.inspect(access, fields);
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

  private async inspect({ run, isOwner }: Access, fields: Fields): Promise<JsonObject> {
    run.declareTools([{ name: fields.tool, schema: fields.schema }]);
    const stopWaiting = () => run instanceof ObservedRun && run.stopWaiting(false);
    fields.left?.addEventListener("abort", stopWaiting);
    // With every field, so that arguments under another name are not taken for none.
    const decision = await run.inspect(fields);
    const { action, violation, wouldBe, approval, sequence, input } = decision;
    return { action, violation, wouldBe, approval, ...(isOwner && action === "allow" && { sequence, input }) };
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
