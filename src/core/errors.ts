export type ErrorCode =
  "BAD_POLICY" | "BAD_KEY" | "BAD_INPUT" | "BLOCKED" | "LIMIT_EXCEEDED" | "ENDED" | "UPSTREAM_FAILED" | "UNAVAILABLE";

/** An error with a stable code. Its message never quotes scanned text. */
export class SallyportError extends Error {
  override readonly name: string = "SallyportError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}
