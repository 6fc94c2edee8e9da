import { type Detector, UNSPACED_REACH_BACK } from "./detector.ts";
import { Filter, type ShapedDetector } from "./filter.ts";

/** Detectors that share a pass, with the filter built for them. */
export class SearchPlan<Owner> {
  /** Those that the filter serves come first, in its order. At most 31 in all. */
  readonly entries: readonly (readonly [Detector, Owner])[];
  readonly filter: Filter;
  /** A bit for each entry that seeks its own anchors. */
  readonly seeking: number;
  readonly unspacedReach: number;

  constructor(entries: readonly (readonly [Detector, Owner])[]) {
    const detectors = entries.map(([detector]) => detector);
    const shaped = detectors.filter((detector): detector is ShapedDetector => "shapes" in detector.trigger);
    const built = filters.find((each) => sameItems(each.shaped, shaped)) ?? { shaped, filter: new Filter(shaped) };
    if (built.shaped === shaped) filters.push(built);
    const slotOf = (detector: Detector) =>
      "shapes" in detector.trigger ? built.shaped.indexOf(detector) : shaped.length;
    this.entries = entries.toSorted(([one], [other]) => slotOf(one) - slotOf(other));
    this.filter = built.filter;
    this.seeking = 2 ** entries.length - 2 ** shaped.length;
    this.unspacedReach = detectors.some((detector) => detector.reachesBackIntoUnspaced) ? UNSPACED_REACH_BACK : 0;
  }
}

// Only the built-in detectors have shapes, so there are few distinct sets.
const filters: { shaped: readonly Detector[]; filter: Filter }[] = [];

function sameItems(one: readonly Detector[], other: readonly Detector[]): boolean {
  return one.length === other.length && one.every((detector) => other.includes(detector));
}
