import { parseJson, stringifyJson } from "../../core/json.ts";
import type { JsonObject } from "../../core/object.ts";
import { freeTextArguments, type WireCall } from "../conversation.ts";
import { asObject, asString } from "../values.ts";

/** Calls that the provider runs itself. The guard hears of one only when it is over. */
const HOSTED = /^(?:web_search|file_search|code_interpreter|image_generation|mcp)_call$/;

/** How one type of item holds a call. */
interface CallType {
  /** The fields that hold its arguments. */
  readonly fields: readonly string[];
  tool(item: JsonObject): unknown;
  read(item: JsonObject): string;
  write(text: string): JsonObject;
}

const FUNCTION: CallType = {
  fields: ["arguments"],
  tool: ({ name }) => name,
  read: ({ arguments: given }) => asString(given) ?? stringifyJson(given ?? {}),
  write: (text) => ({ arguments: text }),
};

/** A built-in tool, whose arguments are the object in one field. */
function builtIn(tool: string, field: string): CallType {
  return {
    fields: [field],
    tool: () => tool,
    read: (item) => stringifyJson(item[field] ?? {}),
    write: (text) => ({ [field]: parseJson(text) }),
  };
}

/** A built-in tool, whose arguments are several fields of the item. */
function spread(tool: string, fields: readonly string[]): CallType {
  return {
    fields,
    tool: () => tool,
    read: (item) => stringifyJson(Object.fromEntries(fields.map((field) => [field, item[field]]))),
    write: (text) => asObject(parseJson(text)),
  };
}

const CALL_TYPES = new Map<unknown, CallType>([
  ["function_call", FUNCTION],
  ["mcp_approval_request", FUNCTION],
  [
    "custom_tool_call",
    {
      fields: ["input"],
      tool: ({ name }) => name,
      read: ({ input }) => freeTextArguments(input),
      write: (text) => ({ input: asObject(parseJson(text)).input }),
    },
  ],
  ["shell_call", builtIn("shell", "action")],
  ["local_shell_call", builtIn("shell", "action")],
  ["apply_patch_call", builtIn("apply_patch", "operation")],
  ["tool_search_call", builtIn("tool_search", "arguments")],
  ["computer_call", spread("computer", ["action", "actions"])],
]);

const BUILT_IN_NAMES = new Map<unknown, string>([
  ["local_shell", "shell"],
  ["computer_use_preview", "computer"],
]);

/** The name under which calls to a tool are inspected. */
export function toolName({ type, name }: JsonObject): unknown {
  return name ?? BUILT_IN_NAMES.get(type) ?? type;
}

/** For an item that asks the client to run or approve something. An unknown kind of call counts as one. */
export function callTypeOf(item: JsonObject): CallType | undefined {
  const type = String(item.type);
  const isHosted = HOSTED.test(type) || item.execution === "server" || asObject(item.environment).container_id;
  // A function call is the client's to run, whatever else the item claims.
  if (isHosted && type !== "function_call" && type !== "custom_tool_call") return undefined;
  const known = CALL_TYPES.get(type);
  if (known !== undefined || !type.endsWith("_call") || item.call_id === undefined) return known;
  const fields = Object.keys(item).filter((key) => !["type", "id", "call_id", "status"].includes(key));
  return spread(type.slice(0, -"_call".length), fields);
}

export function readCall(item: JsonObject): WireCall | undefined {
  const type = callTypeOf(item);
  if (type === undefined) return undefined;
  return {
    id: asString(item.call_id ?? item.id),
    tool: asString(type.tool(item)) ?? "",
    group: asString(item.namespace ?? item.server_label),
    arguments: type.read(item),
  };
}

/** The input item that tells a provider, which holds the history, that a call was refused. */
export function refusedResult({ type, id, call_id }: JsonObject, notice: string): JsonObject {
  if (type === "mcp_approval_request")
    return { type: "mcp_approval_response", approval_request_id: id, approve: false, reason: notice };
  if (type === "local_shell_call") return { type: `${type}_output`, id: call_id, call_id, output: notice };
  if (type === "apply_patch_call") return { type: `${type}_output`, call_id, status: "failed", output: notice };
  if (type === "tool_search_call") return { type: "tool_search_output", call_id, execution: "client", tools: [] };
  const failure = [{ stdout: "", stderr: notice, outcome: { type: "exit", exit_code: 1 } }];
  return { type: `${type}_output`, call_id, output: type === "shell_call" ? failure : notice };
}
