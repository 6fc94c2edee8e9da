import type { IncomingHttpHeaders } from "node:http";
import { SallyportError } from "../../core/errors.ts";
import type { Run } from "../../guard/run.ts";
import { forwardable } from "../http/headers.ts";
import { HttpError } from "../http-error.ts";
import type { Reply } from "../reply.ts";

/** The upstream's own refusal, which the caller should get with its status. */
export class UpstreamRefusal extends Error {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;

  constructor(status: number, headers: IncomingHttpHeaders, body: string) {
    super(`The upstream answered ${status}.`);
    this.status = status;
    this.headers = headers;
    this.body = body;
  }

  /** Providers quote the request in their errors, and sometimes a key. */
  async guardedBy(run: Run): Promise<Reply> {
    const { text, reason } = await run.output(this.body, { format: "json" });
    if (reason !== undefined)
      throw new HttpError(this.status, "blocked", `${this.message} Its message is withheld. ${reason}.`);
    const headers = { ...forwardable(this.headers), "content-type": this.headers["content-type"] ?? "text/plain" };
    return { status: this.status, headers, body: text };
  }
}

export function cancelled(): HttpError {
  return new HttpError(499, "cancelled", "The request was cancelled.");
}

/** Says whether another model might do better, and how long this one wants to be left alone. */
export function outageOf(error: unknown): { retryAfterMs?: number } | undefined {
  if (error instanceof SallyportError) return error.code === "UPSTREAM_FAILED" ? {} : undefined;
  if (error instanceof HttpError) return error.status === 504 ? {} : undefined;
  if (!(error instanceof UpstreamRefusal) || !isOutageStatus(error.status)) return undefined;
  const { "retry-after": after = "", "retry-after-ms": afterMs } = error.headers;
  const retryAfterMs = Number(afterMs) || Number(after) * 1000 || Date.parse(after) - Date.now();
  return retryAfterMs > 0 ? { retryAfterMs } : {};
}

export function isOutageStatus(status: number): boolean {
  return status === 408 || status === 429 || status >= 500;
}
