/** Each kind of record, and whether a full store may forget one that has not expired. */
export const RECORD_KINDS = {
  run: "forgettable",
  baseline: "forgettable",
  spend: "lasting",
  rate: "lasting",
  mark: "lasting",
  pin: "lasting",
  approval: "lasting",
  vault: "forgettable",
} as const;
export type RecordKind = keyof typeof RECORD_KINDS;

/** Names one record. Make a key once and keep it: a store may look it up faster the second time. */
export class RecordKey<Value> {
  readonly kind: RecordKind;
  /** The tenant or gateway key. All keys of one update share it, so a cluster can keep them on one node. */
  readonly scope: string;
  /** Unique within the kind. */
  readonly name: string;
  declare readonly holds?: Value;

  constructor(kind: RecordKind, scope: string, id: string) {
    this.kind = kind;
    this.scope = scope;
    this.name = `${scope.length}:${scope}:${id}`;
  }
}

/** One record, open for change. */
export interface StoredRecord<Value> {
  /** Plain JSON, or `undefined` if there is none or it has expired. Set `undefined` to delete it. */
  value: Value | undefined;
  /** In milliseconds since 1970, or `Infinity` to last. Set it whenever you set a new value. */
  expiresAt: number;
}

export type RecordsOf<Keys> = {
  readonly [Index in keyof Keys]: Keys[Index] extends RecordKey<infer Value> ? StoredRecord<Value> : undefined;
};

/** State that cannot be derived from a request. A store holds no rule: it only makes a change atomic. */
export interface Store {
  /**
   * Gives `change` the records under `keys`, and keeps what it leaves in them, as one atomic step. A key
   * that is `undefined` gives `undefined`. A store in this process answers at once, with no promise.
   *
   * `change` must be synchronous, must not throw, and must alter nothing but the records. A remote store
   * calls it on the copies that it saw last, writes in one round trip if those are still current, and
   * otherwise calls it again. So it must return nothing that a later change could alter.
   */
  update<const Keys extends readonly (RecordKey<unknown> | undefined)[], Result>(
    keys: Keys,
    change: (records: RecordsOf<Keys>, now: number) => Result,
  ): Result | Promise<Result>;

  /** How many records of a kind are held. */
  count(kind: RecordKind): number | Promise<number>;
}

/** A store that holds a file or a connection. */
export interface OpenStore extends Store {
  /** Waits for the updates in progress. */
  close(): Promise<void>;
}
