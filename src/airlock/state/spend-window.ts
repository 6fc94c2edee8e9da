const SLICES = 100;

/**
 * Recent spending, as the cents in each slice of time, oldest first. Slices keep it small at any rate of
 * calls. A cost leaves the window at most a hundredth of its length late, and never early.
 */
export type SpendWindow = [slice: number, cents: number][];

export function sliceAt(now: number, windowSeconds: number): number {
  return Math.floor((now * SLICES) / (windowSeconds * 1000));
}

export function spentIn(window: SpendWindow, slice: number): number {
  let total = 0;
  for (const [at, cents] of window) if (at >= slice - SLICES) total += cents;
  return total;
}

export function addSpend(window: SpendWindow, slice: number, cents: number): void {
  while (window.length > 0 && window[0]![0] < slice - SLICES) window.shift();
  const last = window.at(-1);
  if (last?.[0] === slice) last[1] += cents;
  else window.push([slice, cents]);
}

export function refund(window: SpendWindow, slice: number, cents: number): void {
  const entry = window.find(([at]) => at === slice);
  if (entry !== undefined) entry[1] = Math.max(entry[1] - cents, 0);
}
