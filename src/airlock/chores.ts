import { inTurns, LONG_TEXT } from "../text/scanners/slices.ts";

/** Reading code takes about so many times as long as scanning the most awkward text. */
export const COST_OF_CODE = 50;

/** The parts of an inspection that only set off rules. Those of a large call wait, and are done with pauses. */
export class Chores {
  private cost = 0;
  private waiting: (() => void)[] | undefined;

  /** `cost` is in characters scanned. A chore may add others. */
  add(cost: number, chore: () => void): void {
    this.cost += cost;
    if (this.cost <= LONG_TEXT) chore();
    else if (this.waiting === undefined) this.waiting = [chore];
    else this.waiting.push(chore);
  }

  /** Gives a promise only if any are waiting. */
  finish(): Promise<void> | undefined {
    if (this.waiting === undefined) return undefined;
    return inTurns(this.waiting, (chore) => chore()).then(() => {
      this.waiting = undefined;
    });
  }
}
