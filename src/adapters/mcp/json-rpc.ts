import { randomUUID } from "node:crypto";
import { SallyportError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/object.ts";
import { asObject } from "../../protocols/values.ts";

export type Message = JsonObject;
export type Send = (message: Message) => void;

export const PARSE_ERROR = -32_700;
export const INTERNAL_ERROR = -32_603;

const META_PREFIX = "io.modelcontextprotocol/";

export const resultMessage = (id: unknown, result: JsonObject): Message => ({ jsonrpc: "2.0", id, result });

export const errorMessage = (id: unknown, code: number, message: string): Message => ({
  jsonrpc: "2.0",
  id,
  error: { code, message },
});

/** From 2026-07-28 there is no handshake, and each request states its version and capabilities. */
export function stated(params: unknown, name: "protocolVersion" | "clientCapabilities"): unknown {
  return asObject(asObject(params)._meta)[META_PREFIX + name];
}

export const isStateless = (params: unknown): boolean => stated(params, "protocolVersion") !== undefined;

/** The parameters with which the proxy makes a request in the same era as the client's. */
export function envelopeOf(params: JsonObject): JsonObject {
  if (!isStateless(params)) return {};
  const entries = Object.entries(asObject(params._meta)).filter(([key]) => key.startsWith(META_PREFIX));
  return { _meta: Object.fromEntries(entries) };
}

/** One side of the proxy, and the requests that the proxy itself has made of it. */
export class Peer {
  readonly send: Send;
  /** The other side must not be able to guess an id, and so have its own request answered as ours. */
  private readonly prefix = `sallyport-${randomUUID()}-`;
  private readonly waiting = new Map<string, (result: JsonObject | undefined) => void>();
  private count = 0;
  private isClosed = false;

  constructor(send: Send) {
    this.send = send;
  }

  /** Gives `undefined` for an error, and for no answer in time. */
  request(method: string, params: JsonObject, timeoutMs: number): Promise<JsonObject | undefined> {
    if (this.isClosed) return Promise.resolve(undefined);
    const id = this.prefix + ++this.count;
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        this.waiting.get(id)!(undefined);
        this.send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } });
      }, timeoutMs);
      this.waiting.set(id, (result) => {
        clearTimeout(timer);
        this.waiting.delete(id);
        resolve(result);
      });
      this.send({ jsonrpc: "2.0", id, method, params });
    });
  }

  /** Takes a response if it answers one of the proxy's own requests. */
  settle({ id, method, result }: Message): boolean {
    if (method !== undefined || typeof id !== "string" || !id.startsWith(this.prefix)) return false;
    this.waiting.get(id)?.(result === undefined ? undefined : asObject(result));
    return true;
  }

  close(): void {
    this.isClosed = true;
    for (const settle of this.waiting.values()) settle(undefined);
  }
}

export const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;

export function tooLong(): SallyportError {
  return new SallyportError("LIMIT_EXCEEDED", `An MCP message is longer than ${MAX_MESSAGE_BYTES} bytes.`);
}
