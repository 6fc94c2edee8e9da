import { type ErrorCode, SallyportError } from "../core/errors.ts";
import type { JsonObject } from "../core/object.ts";

/** A request that the gateway turns away itself. */
export class HttpError extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

const STATUSES: Partial<Record<ErrorCode, number>> = {
  BAD_INPUT: 400,
  LIMIT_EXCEEDED: 400,
  BLOCKED: 403,
  UPSTREAM_FAILED: 502,
};

export function toHttpError(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof SallyportError)
    return new HttpError(STATUSES[error.code] ?? 500, error.code.toLowerCase(), error.message);
  // Anyone else's message could quote the request.
  return new HttpError(
    500,
    "internal_error",
    `The gateway failed with ${error instanceof Error ? error.name : "an error"}.`,
  );
}

/** In the shape that OpenAI's clients read. */
export function errorBody({ status, code, message }: HttpError): JsonObject {
  const type = status >= 500 ? "server_error" : "invalid_request_error";
  return { error: { message: `Sallyport: ${message}`, type, param: null, code: `sallyport_${code}` } };
}
