import { SallyportError } from "../core/errors.ts";
import { STATUSES } from "../protocols/providers.ts";
import { AllResting } from "../routing/router.ts";
import { TierRefusal } from "../routing/tiers.ts";

/** A request that the gateway turns away itself. */
export class HttpError extends Error {
  readonly status: number;
  readonly code: string;
  readonly headers: Readonly<Record<string, string>>;

  constructor(status: number, code: string, message: string, headers: Record<string, string> = {}) {
    super(message);
    this.status = status;
    this.code = code;
    this.headers = headers;
  }
}

export function tooManyRequests(message: string, waitMs: number): HttpError {
  return new HttpError(429, "rate_limited", message, { "retry-after": String(Math.ceil(waitMs / 1000)) });
}

export function toHttpError(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof TierRefusal) return new HttpError(403, "tier_refused", error.message);
  if (error instanceof AllResting) return tooManyRequests(error.message, error.retryAfterMs);
  if (error instanceof SallyportError)
    return new HttpError(STATUSES[error.code] ?? 500, error.code.toLowerCase(), error.message);
  // Anyone else's message could quote the request.
  return new HttpError(
    500,
    "internal_error",
    `The gateway failed with ${error instanceof Error ? error.name : "an error"}.`,
  );
}
