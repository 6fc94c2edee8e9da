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

const SORTED_BY_HAND = 16;

/** Sorts in place. Most of our lists are short or in order, and `sort` is slow to start on either. */
export function sortIfNeeded<Item>(items: Item[], compare: (a: Item, b: Item) => number): Item[] {
  for (let index = 1; index < items.length; index++) {
    const item = items[index]!;
    if (compare(items[index - 1]!, item) <= 0) continue;
    if (items.length > SORTED_BY_HAND) return items.sort(compare);
    let place = index;
    for (; place > 0 && compare(items[place - 1]!, item) > 0; place--) items[place] = items[place - 1]!;
    items[place] = item;
  }
  return items;
}
