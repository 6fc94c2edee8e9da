const NEWLINE = 0x0a;

/** The lines that each chunk completes. One that passes `maxBytes` is `undefined` at once, and the rest of it is dropped. */
export async function* splitLines(
  chunks: AsyncIterable<Buffer>,
  maxBytes: number,
): AsyncGenerator<(Buffer | undefined)[]> {
  let pieces: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    const lines: (Buffer | undefined)[] = [];
    for (let start = 0; start < chunk.length; ) {
      const newline = chunk.indexOf(NEWLINE, start);
      const piece = chunk.subarray(start, newline < 0 ? chunk.length : newline);
      start += piece.length + 1;
      if (size + piece.length <= maxBytes) pieces.push(piece);
      else if (size <= maxBytes) lines.push(undefined);
      size += piece.length;
      if (newline < 0) break;
      if (size <= maxBytes) lines.push(pieces.length === 1 ? piece : Buffer.concat(pieces));
      [pieces, size] = [[], 0];
    }
    yield lines;
  }
  if (size <= maxBytes) yield [Buffer.concat(pieces)];
}
