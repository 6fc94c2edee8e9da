const FAILURES_BEFORE_REST = 3;
const REST_MS = 30_000;
const MAX_RETRY_AFTER_MS = 600_000;
const CAPACITY = 10_000;

interface Trouble {
  readonly failures: number;
  readonly failingUntil: number;
  readonly retryAt: number;
}

/** Which models have failed of late. Each process keeps its own, since its network is its own. */
export class Health {
  private readonly troubles = new Map<string, Trouble>();
  private readonly now: () => number;

  constructor(now = () => Date.now()) {
    this.now = now;
  }

  /** It keeps failing, so it is asked only when no other model answers. */
  isFailing(key: string): boolean {
    return (this.troubles.get(key)?.failingUntil ?? 0) > this.now();
  }

  /** How much is left of the wait that it asked for. */
  waitMs(key: string): number {
    return Math.max((this.troubles.get(key)?.retryAt ?? 0) - this.now(), 0);
  }

  succeeded(key: string): void {
    this.troubles.delete(key);
  }

  failed(key: string, retryAfterMs = 0): void {
    const failures = (this.troubles.get(key)?.failures ?? 0) + 1;
    const now = this.now();
    if (this.troubles.size >= CAPACITY) this.troubles.clear();
    this.troubles.set(key, {
      failures,
      failingUntil: failures >= FAILURES_BEFORE_REST ? now + REST_MS : 0,
      retryAt: now + Math.min(retryAfterMs, MAX_RETRY_AFTER_MS),
    });
  }
}
