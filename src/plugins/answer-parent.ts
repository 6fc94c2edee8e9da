import type { Answer, Question } from "./subprocess.ts";

/** Its message goes on from the subprocess's name, as in "took too long", and quotes no scanned text. */
export class Failure extends Error {}

/** The other end of a `Subprocess`. Its first question is the setup, from which `prepare` makes what answers the rest. */
export function answerParent<Setup, Input>(prepare: (setup: Setup) => Promise<(input: Input) => unknown>): void {
  let respond: ((input: Input) => unknown) | undefined;
  const answer = async ({ id, input }: Question): Promise<Answer> => {
    try {
      if (respond !== undefined) return { id, output: await respond(input as Input) };
      respond = await prepare(input as Setup);
      return { id, output: undefined };
    } catch (error) {
      const { name, message } = error as Error;
      if (error instanceof Failure) return { id, failure: message };
      return { id, failure: respond === undefined ? `could not be loaded: ${message}` : `threw ${name}` };
    }
  };
  process.on("message", async (question: Question) => process.send?.(await answer(question)));
  process.on("disconnect", () => process.exit());
  // Ctrl-C reaches the whole process group, but the parent may still have requests to finish.
  process.on("SIGINT", () => {});
}
