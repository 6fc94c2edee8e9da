const LONG_FILE_BYTES = 8_000_000;
const REDRAW_MS = 100;
const WIDTH = 30;

/** Passes a file's bytes on, with a progress bar if it is long and the bar has a terminal to itself. */
export async function* withProgress(chunks: AsyncIterable<Buffer>, total: number): AsyncGenerator<Buffer> {
  const { stderr, stdout } = process;
  if (!stderr.isTTY || stdout.isTTY || total < LONG_FILE_BYTES) return yield* chunks;
  let read = 0;
  let drawn = Number.NEGATIVE_INFINITY;
  try {
    for await (const chunk of chunks) {
      read += chunk.length;
      if (performance.now() - drawn >= REDRAW_MS) {
        drawn = performance.now();
        const share = Math.min(read / total, 1);
        const bar = "█".repeat(Math.round(share * WIDTH)).padEnd(WIDTH, "░");
        stderr.write(`\r${bar} ${Math.floor(share * 100)}% of ${Math.round(total / 1e6)} MB`);
      }
      yield chunk;
    }
  } finally {
    stderr.write("\r\x1b[K");
  }
}
