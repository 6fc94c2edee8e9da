import { printable } from "../adapters/printable.ts";

/** Columns as wide as their contents. */
export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(printable));
  const widths = cells[0]!.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]!.length), 0));
  const lineOf = (row: string[]) => row.map((cell, column) => cell.padEnd(Math.min(widths[column]!, 40)));
  return cells.map((row) => `${lineOf(row).join("  ").trimEnd()}\n`).join("");
}
