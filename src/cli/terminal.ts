/** A model's text could otherwise move the cursor, reorder a line or hide a part of it. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)!.toString(16)}}`);
}

/** Columns as wide as their contents. */
export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(printable));
  const widths = cells[0]!.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]!.length), 0));
  const lineOf = (row: string[]) => row.map((cell, column) => cell.padEnd(Math.min(widths[column]!, 40)));
  return cells.map((row) => `${lineOf(row).join("  ").trimEnd()}\n`).join("");
}
