import { once } from "node:events";
import { open } from "node:fs/promises";
import { withProgress } from "./progress.ts";
import { causeOf, complain, DONE, FAILED } from "./status.ts";

/**
 * Gives each file, or standard input, to `handle`. One that fails is reported and the rest are still
 * read. Returns the worst exit status.
 */
export async function forEachSource(
  files: readonly string[],
  handle: (chunks: AsyncIterable<Buffer>, name: string) => Promise<number>,
): Promise<number> {
  if (files.length === 0 && process.stdin.isTTY) complain("reading standard input; end it with Ctrl-D");
  let status = DONE;
  for (const file of files.length > 0 ? files : ["-"]) {
    const name = file === "-" ? "standard input" : file;
    try {
      status = Math.max(status, await handle(file === "-" ? process.stdin : await readFile(file), name));
    } catch (error) {
      complain(`${name}: ${causeOf(error)}.`);
      status = FAILED;
    }
  }
  return status;
}

async function readFile(file: string): Promise<AsyncIterable<Buffer>> {
  const handle = await open(file);
  const { size } = await handle.stat();
  return withProgress(handle.createReadStream(), size);
}

/** Waits while the reader is behind, so that output never piles up in memory. */
export async function print(text: string): Promise<void> {
  if (text !== "" && !process.stdout.write(text)) await once(process.stdout, "drain");
}
