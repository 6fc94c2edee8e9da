export interface Range {
  readonly start: number;
  readonly end: number;
}

export interface Replacement extends Range {
  readonly text: string;
}

export const byStart = (a: Range, b: Range): number => a.start - b.start || a.end - b.end;
export const overlaps = (a: Range, b: Range): boolean => a.start < b.end && b.start < a.end;
export const contains = (outer: Range, inner: Range): boolean => outer.start <= inner.start && inner.end <= outer.end;

/** Sorts in place. Most of our lists are short and in order, and `sort` takes long to find that out. */
export function sortIfNeeded<Item>(items: Item[], compare: (a: Item, b: Item) => number): Item[] {
  for (let index = 1; index < items.length; index++) {
    if (compare(items[index - 1]!, items[index]!) > 0) return items.sort(compare);
  }
  return items;
}
