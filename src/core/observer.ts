import type { Action, Approval, Layer } from "./decision.ts";
import type { Direction } from "./finding.ts";

export const EVENT_TYPES = ["call", "approval", "text", "request", "system"] as const;
export type EventType = (typeof EVENT_TYPES)[number];

/** A rule that fired. In the layer `text` it is a scanner's id, and in `gateway` an error's code. */
export interface Reason {
  layer: Layer | "text" | "gateway";
  rule: string;
  score?: number;
  message?: string;
}

/** One thing that a guard decided or did. It holds no protected value, and no arguments or text. */
export interface GuardEvent {
  /** `approval`: a call starts to wait, or is answered. `request`: one to the gateway. */
  type: EventType;
  /** In milliseconds since 1970. */
  time: number;
  action: Action;
  /** What the action would have been, but for shadow mode. */
  wouldBe?: "ask" | "deny";
  /** The one that decided comes first. */
  reasons?: Reason[];
  /** A hash of the policy in force. */
  policy?: string;
  /** The gateway key's name, or the run's scope. An id that holds a protected value becomes `masked-` and a hash. */
  key?: string;
  run?: string;
  agent?: string;
  tool?: string;
  /** Layers that could not judge this call, for lack of a schema or an agent's id. */
  unarmed?: Layer[];
  approval?: Omit<Approval, "status"> & { status: Approval["status"] | "waiting" };
  /** Counts by type, such as `EMAIL`. */
  findings?: Partial<Record<Direction, Record<string, number>>>;
  /** How long it took. */
  ms?: number;
  format?: string;
  status?: number;
  route?: string;
  attempts?: { model: string; tier: string; outcome: string; originals?: true; tokens?: number; costCents?: number }[];
  confidential?: true;
  /** `used`: a confidential request went to a Frontier model. `ignored`: the policy forbids consent. */
  consent?: "given" | "used" | "ignored";
  note?: string;
}

/** Is told what a guard decides. */
export interface Observer {
  /** The guard waits for a promise before it answers. If that rejects, the call or text is refused. */
  record(event: GuardEvent): void | Promise<void>;
  /** Called before each call or text. Throw to refuse it. */
  assertReady?(): void;
}

/** Tells each observer, in order. */
export function observeAll(...given: readonly (Observer | undefined)[]): Observer {
  const observers = given.filter((observer) => observer !== undefined);
  return {
    record(event) {
      let waiting: Promise<void> | undefined;
      try {
        for (const observer of observers) {
          const recorded = observer.record(event);
          if (recorded !== undefined) waiting = Promise.all([waiting, recorded]).then(() => {});
        }
      } catch (error) {
        // Nobody will wait for the others now, and a rejection that is not handled ends the process.
        waiting?.catch(() => {});
        throw error;
      }
      return waiting;
    },
    assertReady() {
      for (const observer of observers) observer.assertReady?.();
    },
  };
}

export const OUTCOMES = ["allow", "ask", "deny", "would-ask", "would-deny"] as const;
export type EventOutcome = (typeof OUTCOMES)[number];

export function outcomeOf({ action, wouldBe }: Pick<GuardEvent, "action" | "wouldBe">): EventOutcome {
  return wouldBe === undefined || action !== "allow" ? action : `would-${wouldBe}`;
}
