import { byteClass, DOUBLE_QUOTE, IN_LINE, LINE_END, PIPE, SPACE } from "./bytes.ts";
import type { Check, Detector, Matches } from "./detector.ts";
import { keywordDetectors } from "./keywords.ts";
import type { View } from "./view.ts";

/** A kind of table column whose heading is all that says what its cells are. */
export interface Column {
  /** One of these is in the heading. */
  readonly keywords: readonly string[];
  /** The whole heading, in lower case and with only its letters. */
  readonly heading: RegExp;
  readonly type: string;
  readonly fits: (cell: string) => boolean;
}

const DELIMITER = byteClass(/[,;|\t]/);
const IN_HEADING = byteClass(/[\w "#.-]/);
const LONGEST_HEADING = 24;
const LONGEST_HEADER_START = 200;
const LONGEST_ROW = 2048;
const PADDING = byteClass(/[ \t"`]/);
const LONGEST_GAP = 8;
const TAB = 9;

/** Finds the cells under such headings in CSV, tab-separated and Markdown tables. */
export function columnDetectors(columns: readonly Column[]): Detector[] {
  const keywords = columns.flatMap((column) => column.keywords.map((spelling) => ({ spelling })));
  return keywordDetectors(keywords, (view, start, end, _, matches) => {
    const delimiter = delimiterAround(view, start, end);
    const lineStart = delimiter < 0 ? -1 : view.runStart(start, IN_LINE, LONGEST_HEADER_START);
    if (delimiter < 0 || view.is(lineStart - 1, IN_LINE)) return end;
    const lineEnd = view.runEnd(end, IN_LINE, LONGEST_ROW);
    const headings = cellsOf(view, lineStart, lineEnd, delimiter).map(([from, to]) => view.slice(from, to));
    if (!headings.every((heading) => /^[\w #.()/\xc0-\xff-]{0,40}$/.test(heading))) return lineEnd;
    // A list in code, with one item on each line.
    if (headings.filter(Boolean).length < 2) return lineEnd;
    const names = headings.map((heading) => heading.toLowerCase().replace(/[^a-z]/g, ""));
    const kinds = names.map((name) => columns.find(({ heading }) => heading.test(name)));
    if (kinds.some(Boolean)) matches.continueWith(rowCheck(kinds, delimiter));
    return lineEnd;
  });
}

/** The delimiter on either side of a keyword's cell, or -1. In prose a comma is followed by a space. */
function delimiterAround(view: View, start: number, end: number): number {
  const before = view.runStart(start, IN_HEADING, LONGEST_HEADING) - 1;
  const delimited = view.is(before, DELIMITER);
  if (delimited ? isProse(view, before) : !view.is(before, LINE_END)) return -1;
  const after = view.runEnd(end, IN_HEADING, LONGEST_HEADING);
  if (delimited && view.at(after) === TAB && !view.is(after + 1, IN_LINE)) return view.at(before);
  if (view.is(after, DELIMITER)) return isProse(view, after) ? -1 : view.at(after);
  return delimited && !view.is(after, IN_LINE) ? view.at(before) : -1;
}

function isProse(view: View, delimiter: number): boolean {
  return view.at(delimiter) !== PIPE && view.at(delimiter + 1) === SPACE;
}

/** Reads one row after another, for as long as they have the header's number of cells. */
function rowCheck(kinds: readonly (Column | undefined)[], delimiter: number): Check {
  return function checkRow(view: View, previousEnd: number, matches: Matches): number {
    const start = view.runEnd(previousEnd, LINE_END, LONGEST_GAP);
    if (start === previousEnd) return previousEnd;
    const end = view.runEnd(start, IN_LINE, LONGEST_ROW);
    const cells = cellsOf(view, start, end, delimiter);
    const line = view.slice(start, end);
    // The rule under a header, as databases print it.
    const isRule = /^[-+=]{3,}$/.test(line);
    if (cells.length !== kinds.length && !isRule) return previousEnd;
    const followsBlankLine = view.slice(previousEnd, start).split("\n").length > 2;
    if (followsBlankLine && !isRule && startsSomethingElse(view, cells, line)) return previousEnd;
    for (const [index, [from, to]] of cells.entries()) {
      const kind = kinds[index];
      if (!isRule && to > from && kind?.fits(view.slice(from, to))) matches.add(from, to, kind.type);
    }
    matches.continueWith(checkRow);
    return end;
  };
}

/** A sentence, or another table's headings, which are all words. */
function startsSomethingElse(view: View, cells: readonly [number, number][], line: string): boolean {
  return /^[^|"]*[,;] /.test(line) || cells.every(([from, to]) => /^[a-z_ ]+$/i.test(view.slice(from, to)));
}

/** Each cell's start and end, without its padding and quotes. */
function cellsOf(view: View, start: number, end: number, delimiter: number): [number, number][] {
  const { bytes } = view;
  const cells: [number, number][] = [];
  let quoted = false;
  for (let position = start, cellStart = start; position <= end; position++) {
    if (position < end && bytes[position] === DOUBLE_QUOTE && delimiter !== PIPE) quoted = !quoted;
    if (position < end && (quoted || bytes[position] !== delimiter)) continue;
    const to = view.runStart(position, PADDING, position - cellStart);
    cells.push([view.runEnd(cellStart, PADDING, to - cellStart), to]);
    cellStart = position + 1;
  }
  return cells;
}
