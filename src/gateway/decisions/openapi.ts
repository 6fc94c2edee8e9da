import { LAYERS } from "../../core/decision.ts";
import { ROLES } from "../../core/finding.ts";

const described = (description: string, schema: object = {}) => ({ ...schema, description });
const string = { type: "string" };
const name = { type: "string", minLength: 1, maxLength: 256 };
const amount = { type: "number", minimum: 0 };
const object = (required: string[], properties: object) => ({ type: "object", required, properties });

const id = described("Anything. It comes back in the answer.");
const RUN = {
  id,
  runId: described("Names a run. The first request with a name opens the run, and gets its token.", name),
  runToken: described("The token that was issued when the run was opened.", name),
  agentId: described("Read when the run is opened.", name),
};
const ISSUED = { id, runToken: described("Only in the answer that opens a run. Keep it from the agent.", string) };
const format = described("With json, the text is a JSON document and stays a valid one.", { enum: ["text", "json"] });
const action = { enum: ["allow", "ask", "deny"] };

const SCANNED = object(["text", "blocked", "findings"], {
  ...ISSUED,
  text: described("Empty if blocked.", string),
  blocked: { type: "boolean" },
  reason: string,
  findings: {
    type: "array",
    description: "Offsets count UTF-16 code units in the text that was given.",
    items: object(["kind", "type", "start", "end"], { kind: string, type: string, start: amount, end: amount }),
  },
});

const VIOLATION = object(["layer", "rule", "score", "level", "message"], {
  layer: { enum: LAYERS },
  rule: string,
  score: amount,
  level: { enum: ["low", "medium", "high", "critical"] },
  message: string,
});

/** The one description of each operation. Requests are checked against it. */
export const OPERATIONS = {
  scan: {
    summary: "Guard text on its way to a model. Adding to an open run needs its token.",
    request: object(["text"], {
      ...RUN,
      text: string,
      role: { enum: ROLES },
      format,
      call: described("For a tool's result: the call that it answers.", object(["tool"], { tool: name, input: {} })),
    }),
    response: SCANNED,
  },
  restore: {
    summary: "Guard text from a model, and put the run's values back.",
    request: object(["runId", "runToken", "text"], { ...RUN, text: string, format }),
    response: SCANNED,
  },
  inspect: {
    summary: "Decide whether a tool call may run. The tool counts as declared.",
    request: object(["tool"], {
      ...RUN,
      tool: name,
      input: described("The arguments as the model wrote them."),
      toolVersion: name,
      schema: described("A JSON Schema for the arguments.", { type: "object" }),
      estimatedCostCents: amount,
    }),
    response: object(["action"], {
      ...ISSUED,
      action,
      violation: VIOLATION,
      wouldBe: described("The action, but for shadow mode.", action),
      approval: described("If the call waited for a person: its id, its status, and who decided.", { type: "object" }),
      sequence: described("Identifies an allowed call for record.", amount),
      input: described("The arguments to run with, values restored. Only with the run's token."),
    }),
  },
  record: {
    summary: "Say how an allowed call went.",
    request: object(["runId", "runToken", "tool", "sequence"], {
      ...RUN,
      tool: name,
      sequence: amount,
      result: {},
      costCents: amount,
      latencyMs: amount,
      tokens: amount,
    }),
    response: object([], { id }),
  },
  end: {
    summary: "End a run, and drop its values.",
    request: object(["runId", "runToken"], RUN),
    response: object([], { id }),
  },
};

export type Operation = keyof typeof OPERATIONS;

export function isOperation(given: string): given is Operation {
  return Object.hasOwn(OPERATIONS, given);
}

const ERROR = object(["error"], {
  error: object(["message", "code"], { message: string, type: string, code: string }),
});
const asJson = (schema: object) => ({ content: { "application/json": { schema } } });

export const OPENAPI = {
  openapi: "3.1.0",
  info: { title: "Sallyport decision API", version: "1" },
  // A key is needed only if the policy has keys.
  security: [{}, { gatewayKey: [] }],
  components: { securitySchemes: { gatewayKey: { type: "http", scheme: "bearer" } } },
  paths: Object.fromEntries(
    Object.entries(OPERATIONS).map(([operationId, { summary, request, response }]) => [
      `/sallyport/v1/${operationId}`,
      {
        post: {
          operationId,
          summary,
          requestBody: { required: true, ...asJson(request) },
          responses: {
            200: described("The answer.", asJson(response)),
            default: described("The request was refused.", asJson(ERROR)),
          },
        },
      },
    ]),
  ),
};
