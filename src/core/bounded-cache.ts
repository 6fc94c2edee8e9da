/** Remembers what `make` gave for the keys in recent use. They age in two generations, which costs a lookup nothing. */
export class BoundedCache<Value> {
  private readonly capacity: number;
  private readonly make: (key: string) => Value;
  private readonly maxWeight: number;
  private young = new Map<string, Value>();
  private old = new Map<string, Value>();
  private youngWeight = 0;

  constructor(capacity: number, make: (key: string) => Value, maxWeight = Number.POSITIVE_INFINITY) {
    this.capacity = capacity;
    this.make = make;
    this.maxWeight = maxWeight;
  }

  get size(): number {
    return this.young.size + this.old.size;
  }

  has(key: string): boolean {
    return this.young.has(key) || this.old.has(key);
  }

  get(key: string): Value {
    const known = this.young.get(key);
    if (known !== undefined) return known;
    const value = this.old.get(key) ?? this.make(key);
    this.old.delete(key);
    if (this.young.size >= this.capacity / 2 || this.youngWeight > this.maxWeight / 2)
      [this.old, this.young, this.youngWeight] = [this.young, new Map(), 0];
    this.young.set(key, value);
    return value;
  }

  /** Counts toward `maxWeight`, for a value that is in use. */
  weigh(weight: number): void {
    this.youngWeight += weight;
  }

  delete(key: string): void {
    if (!this.young.delete(key)) this.old.delete(key);
  }

  deleteWhere(isStale: (value: Value) => boolean): void {
    for (const values of [this.young, this.old])
      for (const [key, value] of values) if (isStale(value)) values.delete(key);
  }
}
