/** A command line, read by the usual conventions: `-abc`, `-ovalue`, `--name=value` and `--`. */
export class Options {
  readonly operands: string[] = [];
  /** How many operands came before `--`, if there was one. */
  beforeDashes: number | undefined;
  private readonly given: (readonly [name: string, value: string])[] = [];

  /** `valued` lists the options that take a value, with spaces between. With `untilOperand`, the first operand ends them. */
  constructor(args: readonly string[], valued = "", untilOperand = false) {
    const takesValue = (name: string) => valued !== "" && ` ${valued} `.includes(` ${name} `);
    for (let index = 0; index < args.length; index++) {
      const arg = args[index]!;
      if (
        this.beforeDashes !== undefined ||
        (untilOperand && this.operands.length > 0) ||
        arg[0] !== "-" ||
        arg === "-"
      ) {
        this.operands.push(arg);
      } else if (arg === "--") {
        this.beforeDashes = this.operands.length;
      } else if (takesValue(arg)) {
        this.given.push([arg, args[++index] ?? ""]);
      } else if (arg[1] === "-") {
        const equals = arg.indexOf("=");
        this.given.push(equals < 0 ? [arg, ""] : [arg.slice(0, equals), arg.slice(equals + 1)]);
      } else {
        for (let letter = 1; letter < arg.length; letter++) {
          const name = `-${arg[letter]}`;
          this.given.push([name, takesValue(name) ? arg.slice(letter + 1) || (args[++index] ?? "") : ""]);
          if (takesValue(name)) break;
        }
      }
    }
  }

  /** Most programs take any start of a long option for the whole of it. */
  has(...names: readonly string[]): boolean {
    return this.given.some(([given]) =>
      names.some((name) => name === given || (given.length > 3 && name.startsWith(given))),
    );
  }

  values(...names: readonly string[]): string[] {
    return this.given.filter(([given]) => names.includes(given)).map(([, value]) => value);
  }

  value(...names: readonly string[]): string | undefined {
    return this.values(...names).at(-1);
  }
}

export function quote(word: string): string {
  return /^[\w./:=@%+,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
