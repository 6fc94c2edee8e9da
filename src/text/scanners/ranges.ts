export interface Range {
  readonly start: number;
  readonly end: number;
}

export interface Replacement extends Range {
  readonly text: string;
}

export const overlaps = (a: Range, b: Range): boolean => a.start < b.end && b.start < a.end;
export const contains = (outer: Range, inner: Range): boolean => outer.start <= inner.start && inner.end <= outer.end;
