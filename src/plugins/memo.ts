/** Remembers the latest results by key, those still on their way included. A failure is forgotten. */
export class Memo<Value> {
  private readonly capacity: number;
  private readonly results = new Map<string, Promise<Value>>();

  constructor(capacity = Number.POSITIVE_INFINITY) {
    this.capacity = capacity;
  }

  get(key: string, make: () => Promise<Value>): Promise<Value> {
    const { results } = this;
    let result = results.get(key);
    if (result === undefined) {
      result = make();
      result.catch(() => results.delete(key));
    }
    // A map keeps the order of insertion, so its first key is the one that was used longest ago.
    results.delete(key);
    results.set(key, result);
    if (results.size > this.capacity) results.delete(results.keys().next().value!);
    return result;
  }
}
