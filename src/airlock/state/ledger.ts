import { RecordKey, type Store } from "../../core/store.ts";
import type { Hit } from "../rules/rule-book.ts";
import type { Baseline } from "./baseline.ts";
import { type Admission, type Bookkeeper, type Claim, mayRun, type News, type Settlement } from "./bookkeeper.ts";
import type { Spend } from "./budget.ts";
import type { Step } from "./loops.ts";
import type { RunState } from "./run-state.ts";

export interface LedgerOwner {
  readonly scope: string;
  readonly runId: string;
  /** Without it, no baseline is kept. */
  readonly agentId: string | undefined;
  readonly hasKeyBudget: boolean;
}

type Keys = readonly [RecordKey<RunState>, RecordKey<Spend> | undefined, RecordKey<Baseline> | undefined];

const MAX_KEPT_KEYS = 256;

/** One run's way to its records. Each method is one update of the store, or none. */
export class Ledger {
  private readonly store: Store;
  private readonly bookkeeper: Bookkeeper;
  private readonly owner: LedgerOwner;
  private readonly keys: Keys;
  /** No rule needs a record, so the store is left alone. */
  private readonly isIdle: boolean;
  private idleCalls = 0;
  private keysByTool: Map<string, Keys> | undefined;
  /** Travels with the next claim, and so costs no update of its own. */
  private news: News | undefined;

  constructor(store: Store, bookkeeper: Bookkeeper, owner: LedgerOwner) {
    const { scope, runId, hasKeyBudget } = owner;
    this.store = store;
    this.bookkeeper = bookkeeper;
    this.owner = owner;
    this.isIdle = !bookkeeper.watchesRuns && !hasKeyBudget && owner.agentId === undefined;
    this.keys = [
      new RecordKey("run", scope, runId),
      hasKeyBudget ? new RecordKey("spend", scope, "") : undefined,
      undefined,
    ];
  }

  noteUserTurn(): void {
    this.news = { userTurn: true, pastSteps: [] };
  }

  notePastSteps(steps: readonly Step[]): void {
    this.news = { userTurn: this.news?.userTurn ?? false, pastSteps: steps };
  }

  admit(claim: Claim): Admission | Promise<Admission> {
    if (this.isIdle)
      return { hits: claim.hits, sequence: mayRun(claim.hits, claim.approved) ? ++this.idleCalls : undefined };
    const { news } = this;
    this.news = undefined;
    return this.store.update(this.keysFor(claim.tool.name), (books, now) =>
      this.bookkeeper.admit(books, now, claim, news),
    );
  }

  settle(tool: string | undefined, settlement: Settlement): void | Promise<void> {
    if (this.isIdle) return undefined;
    const keys = tool === undefined ? this.keys : this.keysFor(tool);
    return this.store.update(keys, (books, now) => this.bookkeeper.settle(books, now, settlement));
  }

  checkBudget(): Hit[] | Promise<Hit[]> {
    return this.store.update(this.keys, (books, now) => this.bookkeeper.checkBudget(books, now));
  }

  clear(): void | Promise<void> {
    return this.store.update([this.keys[0]], ([run]) => {
      run.value = undefined;
    });
  }

  private keysFor(tool: string): Keys {
    const { scope, agentId } = this.owner;
    if (agentId === undefined) return this.keys;
    this.keysByTool ??= new Map();
    let keys = this.keysByTool.get(tool);
    if (keys === undefined) {
      keys = [this.keys[0], this.keys[1], new RecordKey("baseline", scope, `${agentId.length}:${agentId}:${tool}`)];
      if (this.keysByTool.size < MAX_KEPT_KEYS) this.keysByTool.set(tool, keys);
    }
    return keys;
  }
}
