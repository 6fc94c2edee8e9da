/** The latest values of one measure, in a ring, with running sums. */
export interface Series {
  readonly values: number[];
  next: number;
  sum: number;
  squares: number;
}

export function newSeries(): Series {
  return { values: [], next: 0, sum: 0, squares: 0 };
}

export function addValue(series: Series, value: number, window: number): void {
  if (series.next >= window) series.next = 0;
  const dropped = series.next < series.values.length ? series.values[series.next]! : 0;
  series.values[series.next++] = value;
  series.sum += value - dropped;
  series.squares += value * value - dropped * dropped;
}

export function meanOf({ values, sum }: Series): number {
  return sum / values.length;
}

export function deviationOf(series: Series): number {
  return Math.sqrt(Math.max(series.squares / series.values.length - meanOf(series) ** 2, 0));
}
