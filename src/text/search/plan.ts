import { type Detector, UNSPACED_REACH_BACK } from "./detector.ts";
import { Filter } from "./filter.ts";

/** Detectors that share a pass, with the filter built for them. */
export class SearchPlan<Owner> {
  readonly entries: readonly (readonly [Detector, Owner])[];
  readonly filter: Filter;
  readonly unspacedReach: number;

  constructor(entries: readonly (readonly [Detector, Owner])[]) {
    const detectors = entries.map(([detector]) => detector);
    this.entries = entries;
    this.filter = filterFor(detectors.filter(({ trigger }) => "shapes" in trigger));
    this.unspacedReach = detectors.some((detector) => detector.reachesBackIntoUnspaced) ? UNSPACED_REACH_BACK : 0;
  }
}

// Only the built-in detectors have shapes, so there are few distinct sets.
const filters: { detectors: readonly Detector[]; filter: Filter }[] = [];

function filterFor(detectors: readonly Detector[]): Filter {
  const same = (others: readonly Detector[]) =>
    others.length === detectors.length && others.every((other) => detectors.includes(other));
  let cached = filters.find((entry) => same(entry.detectors));
  if (cached === undefined) {
    cached = { detectors, filter: new Filter(detectors) };
    filters.push(cached);
  }
  return cached.filter;
}
