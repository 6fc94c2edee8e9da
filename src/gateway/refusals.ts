import type { GuardEvent } from "../core/observer.ts";
import type { Guard } from "../guard/guard.ts";
import type { Caller } from "./callers.ts";
import { type HttpError, toHttpError } from "./http-error.ts";
import type { Operations } from "./operations.ts";
import { reasonOf } from "./relay/account.ts";

/** Whoever has no key could otherwise fill the audit log's disk, and so stop the gateway. */
const STRANGERS_A_MINUTE = 100;

/** Records the requests that are turned away before any run sees them. */
export class Refusals {
  private readonly operations: Operations | undefined;
  private minute = 0;
  private strangers = 0;

  constructor(operations: Operations | undefined) {
    this.operations = operations;
  }

  /** Gives the refusal once it is on disk, or else the reason why it is not. */
  async record(refusal: HttpError, guard: Guard, caller: Caller | undefined): Promise<HttpError> {
    const event: GuardEvent = {
      time: Date.now(),
      type: "request",
      action: "deny",
      reasons: [reasonOf(refusal)],
      status: refusal.status,
      policy: (caller?.guard ?? guard).policyHash,
      key: caller?.id || undefined,
    };
    try {
      const isKept = caller !== undefined || this.hasRoomForStranger(event.time);
      await (isKept ? this.operations?.observer : this.operations?.metrics)?.record(event);
      return refusal;
    } catch (error) {
      return toHttpError(error);
    }
  }

  private hasRoomForStranger(time: number): boolean {
    const minute = Math.floor(time / 60_000);
    if (minute !== this.minute) [this.minute, this.strangers] = [minute, 0];
    return ++this.strangers <= STRANGERS_A_MINUTE;
  }
}
