import { SallyportError } from "../core/errors.ts";
import type { ScanResult } from "../core/scanning.ts";
import type { Protocol } from "../guard/guard-middleware.ts";

function textOf({ text, reason }: ScanResult): string {
  if (reason !== undefined) throw new SallyportError("BLOCKED", reason);
  return text;
}

/** For a model that takes a prompt and gives text. A blocked prompt or reply is a `BLOCKED` error. */
export const plainText: Protocol<string, string, string> = {
  guardRequest: async (run, prompt) => textOf(await run.input(prompt)),
  guardReply: async (run, reply) => textOf(await run.output(reply)),
  async *guardStream(run, chunks) {
    const stream = run.outputStream();
    for await (const chunk of chunks) {
      const text = stream.push(chunk);
      if (stream.blocked) break;
      if (text !== "") yield text;
    }
    const rest = await stream.end();
    if (rest !== "") yield rest;
  },
};
