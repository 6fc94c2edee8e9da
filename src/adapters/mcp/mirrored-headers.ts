import { isObject } from "../../core/object.ts";
import { asObject } from "../../protocols/values.ts";
import { type Message, stated } from "./json-rpc.ts";

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const PLAIN_VALUE = /^(?!=\?base64\?)[!-~](?:[ -~]*[!-~])?$/;

/** From 2026-07-28, headers repeat parts of the body. They are made from it after its values are restored. */
export function mirroredHeaders({ method, params }: Message, inputSchema: unknown): Record<string, string> {
  const version = stated(params, "protocolVersion");
  if (version === undefined) return {};
  const { name, uri, taskId, arguments: input } = asObject(params);
  const values: [string, unknown][] = [
    ["mcp-protocol-version", version],
    ["mcp-method", method],
    ["mcp-name", method === "resources/read" ? uri : (name ?? taskId)],
    ...(method === "tools/call" ? markedArguments(inputSchema, input) : []),
  ];
  return Object.fromEntries(
    values
      .filter(([, value]) => ["string", "number", "boolean"].includes(typeof value))
      .map(([header, value]) => [header, encoded(String(value))]),
  );
}

function markedArguments(schema: unknown, value: unknown): [string, unknown][] {
  const { properties, "x-mcp-header": header } = asObject(schema);
  if (typeof header === "string" && HEADER_NAME.test(header)) return [[`mcp-param-${header}`, value]];
  if (!isObject(value)) return [];
  return Object.entries(asObject(properties)).flatMap(([key, child]) => markedArguments(child, value[key]));
}

function encoded(value: string): string {
  return PLAIN_VALUE.test(value) ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}
