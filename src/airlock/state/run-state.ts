import { newSpend, type Spend } from "./budget.ts";
import type { Step } from "./loops.ts";
import type { SpendWindow } from "./spend-window.ts";

/** An estimate that `record` may still replace. */
export type Reservation = [sequence: number, slice: number, cents: number];

/** What a store holds for one run. Calls, results and hosts appear only as fingerprints. */
export interface RunState {
  readonly spend: Spend;
  readonly window: SpendWindow;
  readonly reservations: Reservation[];
  steps: Step[];
  readonly bytesByHost: Record<number, number>;
  lastCallAt: number;
  hasUserTurns: boolean;
}

export function newRunState(now: number): RunState {
  return {
    spend: newSpend(now),
    window: [],
    reservations: [],
    steps: [],
    bytesByHost: {},
    lastCallAt: now,
    hasUserTurns: false,
  };
}

const MAX_HOSTS = 1000;

/** Hosts past the limit share one count, which errs toward refusing. */
export function hostSlot({ bytesByHost }: RunState, host: number): number {
  return host in bytesByHost || Object.keys(bytesByHost).length < MAX_HOSTS ? host : 0;
}
