import { Uninspectable } from "./arguments/walk.ts";

const LIMITS = {
  shell: [256 * 1024, "characters of shell"],
  code: [64 * 1024, "characters of code"],
  tokens: [32_000, "words and marks of code, of which those of Python count twice"],
  sql: [256 * 1024, "characters of SQL"],
  json: [2 * 1024 * 1024, "characters of JSON inside strings"],
  commands: [10_000, "commands"],
} as const;

const MOST_PLACES = 5000;
const MOST_PLACE_TEXT = 512 * 1024;

/** Each command may be parsed again inside a few wrappers. */
const REPARSES = 8;

/** Bounds the work on one call that cannot pause, however its loops and wrappers multiply. */
export class WorkLimits {
  private shell = 0;
  private code = 0;
  private tokens = 0;
  private sql = 0;
  private json = 0;
  private commands = 0;
  private places = 0;
  private placeText = 0;
  private expansion = 0;

  /** Returns the total so far. Throws an `Uninspectable` once a limit is passed. */
  spend(work: keyof typeof LIMITS | "expansion", amount: number): number {
    const total = this[work] + amount;
    this[work] = total;
    if (work !== "expansion") {
      if (total > LIMITS[work][0]) throw new Uninspectable("too-large", `over ${LIMITS[work].join(" ")}`);
    } else if (total > REPARSES * (this.shell + this.code) + 65_536) {
      throw new Uninspectable("too-large", "the command expands to many times its size");
    }
    return total;
  }

  spendOnPlace(written: string): void {
    this.placeText += written.length;
    if (++this.places > MOST_PLACES || this.placeText > MOST_PLACE_TEXT)
      throw new Uninspectable(
        "too-large",
        `over ${MOST_PLACES} addresses and paths, or ${MOST_PLACE_TEXT} characters of them`,
      );
  }
}
