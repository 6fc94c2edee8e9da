import type { IncomingHttpHeaders } from "node:http";
import type { JsonObject } from "../../core/object.ts";
import type { WireFormat } from "../../protocols/format.ts";
import type { Caller } from "../callers.ts";
import { CREDENTIAL_HEADERS } from "../http/headers.ts";

/** A request for a model, from a known caller. */
export interface ModelRequest {
  readonly caller: Caller;
  readonly format: WireFormat;
  /** Below the base URL, such as `/messages`. */
  readonly path: string;
  readonly query: readonly string[];
  readonly headers: IncomingHttpHeaders;
  readonly body: JsonObject;
}

/** Tells callers apart: by their gateway key, or else by their provider key. It must only ever be hashed. */
export function callerSecret({ key }: Caller, headers: IncomingHttpHeaders): string {
  return key?.hash ?? CREDENTIAL_HEADERS.map((name) => headers[name]).join("\n");
}
