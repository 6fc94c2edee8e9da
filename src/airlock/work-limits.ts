import { Uninspectable } from "./arguments/walk.ts";

const LIMITS = {
  shell: [256 * 1024, "characters of shell"],
  code: [64 * 1024, "characters of code"],
  commands: [10_000, "commands"],
} as const;

/** Each command may be parsed again inside a few wrappers. */
const REPARSES = 8;

/** Bounds the parsing that one call can cause, however its loops and wrappers multiply. */
export class WorkLimits {
  private shell = 0;
  private code = 0;
  private commands = 0;
  private expansion = 0;

  /** Throws an `Uninspectable` once a limit is passed. */
  spend(work: keyof typeof LIMITS | "expansion", amount: number): void {
    this[work] += amount;
    if (work !== "expansion") {
      const [limit, unit] = LIMITS[work];
      if (this[work] > limit) throw new Uninspectable("too-large", `over ${limit} ${unit}`);
    } else if (this.expansion > REPARSES * (this.shell + this.code) + 65_536) {
      throw new Uninspectable("too-large", "the command expands to many times its size");
    }
  }
}
