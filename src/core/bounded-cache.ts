/** Remembers what `make` gave for the keys in recent use. */
export class BoundedCache<Value> {
  private readonly capacity: number;
  private readonly make: (key: string) => Value;
  private young = new Map<string, Value>();
  private old = new Map<string, Value>();

  constructor(capacity: number, make: (key: string) => Value) {
    this.capacity = capacity;
    this.make = make;
  }

  get(key: string): Value {
    const known = this.young.get(key);
    if (known !== undefined) return known;
    const value = this.old.get(key) ?? this.make(key);
    if (this.young.size >= this.capacity / 2) [this.old, this.young] = [this.young, new Map()];
    this.young.set(key, value);
    return value;
  }
}
