import type { ErrorCode } from "../core/errors.ts";
import type { JsonObject } from "../core/object.ts";

export interface Refusal {
  readonly status: number;
  readonly code: string;
  readonly message: string;
}

/** The HTTP status of each of the guard's own errors. */
export const STATUSES: Partial<Record<ErrorCode, number>> = {
  BAD_INPUT: 400,
  LIMIT_EXCEEDED: 400,
  BLOCKED: 403,
  ENDED: 409,
  UPSTREAM_FAILED: 502,
  UNAVAILABLE: 503,
};

/** What the wire formats of one provider share. */
export interface Provider {
  readonly name: "openai" | "anthropic";
  readonly baseUrl: string;
  credentials(apiKey: string): Record<string, string>;
  errorBody(refusal: Refusal): JsonObject;
  model(id: string): JsonObject;
  modelList(models: readonly JsonObject[]): JsonObject;
}

export const OPENAI: Provider = {
  name: "openai",
  baseUrl: "https://api.openai.com/v1",
  credentials: (apiKey) => ({ authorization: `Bearer ${apiKey}` }),
  errorBody({ status, code, message }) {
    const type = status >= 500 ? "server_error" : status === 429 ? "rate_limit_error" : "invalid_request_error";
    return { error: { message: `Sallyport: ${message}`, type, param: null, code: `sallyport_${code}` } };
  },
  model: (id) => ({ id, object: "model", created: 0, owned_by: "sallyport" }),
  modelList: (data) => ({ object: "list", data }),
};

const ANTHROPIC_ERROR_TYPES: Readonly<Record<number, string>> = {
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  504: "timeout_error",
};

export const ANTHROPIC: Provider = {
  name: "anthropic",
  baseUrl: "https://api.anthropic.com/v1",
  credentials: (apiKey) => ({ "x-api-key": apiKey }),
  errorBody({ status, code, message }) {
    const type = ANTHROPIC_ERROR_TYPES[status] ?? (status >= 500 ? "api_error" : "invalid_request_error");
    return { type: "error", error: { type, message: `Sallyport: ${message}`, code: `sallyport_${code}` } };
  },
  model: (id) => ({ type: "model", id, display_name: id, created_at: "1970-01-01T00:00:00Z" }),
  modelList: (data) => ({ data, has_more: false, first_id: data[0]?.id ?? null, last_id: data.at(-1)?.id ?? null }),
};
