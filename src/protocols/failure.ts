import { SallyportError } from "../core/errors.ts";

export function upstreamFailure(what: string): SallyportError {
  return new SallyportError("UPSTREAM_FAILED", `The upstream ${what}.`);
}
