import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import { SallyportError } from "../core/errors.ts";

export interface Question {
  readonly id: number;
  readonly input: unknown;
}
export type Answer = { readonly id: number } & ({ readonly output: unknown } | { readonly failure: string });

export interface SubprocessOptions<Setup> {
  /** One of the package's `imports`. It calls `answerParent`. */
  readonly program: string;
  /** What errors call it. */
  readonly name: string;
  readonly setup: Setup;
  readonly env: NodeJS.ProcessEnv;
  readonly nodeFlags?: readonly string[];
}

const START_MS = 300_000;

/**
 * A process that answers questions. It keeps slow work off the event loop, and if it crashes or hangs,
 * only the questions it was asked fail: the next starts another. While idle it keeps nothing alive.
 */
export class Subprocess<Setup, Input, Output> {
  private readonly options: SubprocessOptions<Setup>;
  private current: { child: Child; ready: Promise<unknown> } | undefined;

  constructor(options: SubprocessOptions<Setup>) {
    this.options = options;
  }

  async start(): Promise<Child> {
    if (this.current === undefined || this.current.child.ended) {
      const child = new Child(this.options);
      const ready = child.ask(this.options.setup, START_MS);
      ready.catch(() => child.end("could not start"));
      this.current = { child, ready };
    }
    const { child, ready } = this.current;
    await ready;
    return child;
  }

  /** The program should keep its own time. After `killAfterMs` it is taken to hang. */
  async ask(input: Input, killAfterMs: number): Promise<Output> {
    return (await this.start()).ask(input, killAfterMs) as Promise<Output>;
  }
}

class Child {
  ended = false;
  private readonly name: string;
  private readonly process: ChildProcess;
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private asked = 0;

  constructor({ program, name, env, nodeFlags = [] }: SubprocessOptions<unknown>) {
    this.name = name;
    this.process = fork(createRequire(import.meta.url).resolve(program), {
      env,
      execArgv: [...nodeFlags],
      serialization: "advanced",
      // What a runtime prints could quote the text.
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    this.process.on("message", (answer: Answer) => this.waiting.get(answer.id)?.(answer));
    this.process.on("error", () => this.end("could not be reached"));
    this.process.on("exit", () => this.end("crashed or ran out of memory"));
    // The timer of each open question keeps the parent alive instead.
    this.process.unref();
    this.process.channel?.unref();
  }

  ask(input: unknown, killAfterMs: number): Promise<unknown> {
    const id = this.asked++;
    return new Promise((resolve, reject) => {
      // If the parent itself was busy, the answer is read before the immediate runs.
      const giveUp = () => setImmediate(() => this.waiting.has(id) && this.end("stopped answering"));
      const timer = setTimeout(giveUp, killAfterMs);
      this.waiting.set(id, (answer) => {
        clearTimeout(timer);
        this.waiting.delete(id);
        if ("output" in answer) resolve(answer.output);
        else reject(new SallyportError("LIMIT_EXCEEDED", `${this.name} ${answer.failure}`));
      });
      this.process.send({ id, input } satisfies Question);
    });
  }

  end(failure: string): void {
    this.ended = true;
    this.process.kill("SIGKILL");
    for (const [id, settle] of this.waiting) settle({ id, failure });
  }
}
