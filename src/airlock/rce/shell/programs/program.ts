import type { Machine } from "../../machine.ts";

export interface Call {
  /** In lower case, without its folder or `.exe`. */
  readonly name: string;
  readonly args: readonly string[];
  readonly stdin: string;
}

/** Reports what a call would do. Returns its output, or nothing if that is only made from its input and arguments. */
// biome-ignore lint/suspicious/noConfusingVoidType: most programs have no output worth following
export type Program = (call: Call, machine: Machine) => string | void;

/** By their names, with spaces between. */
export type Programs = Readonly<Record<string, Program>>;
