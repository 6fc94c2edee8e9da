import type { Observer } from "../core/observer.ts";
import { RecordKey, type Store } from "../core/store.ts";

const PROBE = new RecordKey<number>("rate", "", "readiness");
const PROBE_LIFE_MS = 1000;

/** Gives a check that rejects with the cause if a request would be refused now. Anyone may ask, so it is cached. */
export function readiness(store: Store, observer: Observer | undefined): () => Promise<void> {
  let probe = { until: 0, written: Promise.resolve() };
  // A store that is full still reads.
  const write = async () =>
    store.update(
      [PROBE],
      ([record], now) => void Object.assign(record, { value: now, expiresAt: now + PROBE_LIFE_MS }),
    );
  return async () => {
    observer?.assertReady?.();
    if (performance.now() > probe.until) probe = { until: performance.now() + PROBE_LIFE_MS, written: write() };
    return probe.written;
  };
}
