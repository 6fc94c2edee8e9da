import { setTimeout as sleep } from "node:timers/promises";
import { SallyportError } from "../core/errors.ts";
import { RecordKey, type Store, type StoredRecord } from "../core/store.ts";
import type { ApprovalRequest, Approver, Resolution } from "../guard/approvals.ts";

const POLL_MS = 150;
const MAX_WAITING = 500;
/** Nobody can judge more than this, and showing a part would have them approve what they have not seen. */
const MAX_CALL_LENGTH = 256 * 1024;

export interface WaitingCall extends Omit<ApprovalRequest, "fingerprint"> {
  askedAt: number;
}

interface QueueOptions {
  /** Called once for each new question. */
  announce?: (call: WaitingCall) => void;
}

interface Question {
  readonly id: string;
  readonly expiresAt: number;
  answer?: Resolution;
}

/** The open questions, by the fingerprints of their calls. The calls themselves are large, and are kept apart. */
type Questions = Record<string, Question>;

interface Waiter {
  readonly request: ApprovalRequest;
  readonly resolve: (resolution: Resolution) => void;
  readonly reject: (error: unknown) => void;
}

const QUESTIONS = new RecordKey<Questions>("approval", "", "questions");
const callKey = (id: string) => new RecordKey<WaitingCall>("approval", "", `call ${id}`);

/**
 * Calls that wait for a person, kept in a store so that any process can answer them. A question outlives the
 * process that asked it: when the same call is made again, it takes the question up, or its answer, once.
 */
export class ApprovalQueue {
  private readonly store: Store;
  private readonly options: QueueOptions;
  private readonly waiters = new Set<Waiter>();
  private isPolling = false;
  private closedBy: SallyportError | undefined;

  constructor(store: Store, options: QueueOptions = {}) {
    this.store = store;
    this.options = options;
  }

  /** How many calls wait in this process. */
  get size(): number {
    return this.waiters.size;
  }

  /** For the option `approver` of `createGuard`. */
  readonly approver: Approver = async (request, signal) => {
    if (JSON.stringify(request).length > MAX_CALL_LENGTH)
      throw new SallyportError("LIMIT_EXCEEDED", `a call of over ${MAX_CALL_LENGTH} characters cannot be shown`);
    if (this.waiters.size >= MAX_WAITING) throw tooMany();
    await this.ask(request);
    signal.throwIfAborted();
    if (this.closedBy !== undefined) throw this.closedBy;
    const waiter = { request } as Waiter;
    try {
      return await new Promise<Resolution>((resolve, reject) => {
        this.waiters.add(Object.assign(waiter, { resolve, reject }));
        signal.addEventListener("abort", () => reject(signal.reason));
        void this.poll();
      });
    } finally {
      this.waiters.delete(waiter);
    }
  };

  /** The oldest first. */
  async waiting(): Promise<WaitingCall[]> {
    const ids = await this.store.update([QUESTIONS], ([record], now) =>
      Object.values(current(record, now)).flatMap(({ id, answer }) => (answer === undefined ? [id] : [])),
    );
    const calls = await this.store.update(ids.map(callKey), (records) => records.flatMap(({ value }) => value ?? []));
    return calls.sort((a, b) => a.askedAt - b.askedAt);
  }

  /** Gives the call that was answered, or `undefined` if it has expired or has been answered already. */
  async answer(id: string, { approved, by }: Resolution): Promise<WaitingCall | undefined> {
    if (typeof approved !== "boolean" || typeof by !== "string" || by.trim() === "" || by.length > 100)
      throw new SallyportError("BAD_INPUT", "An answer needs `approved`, and in `by` a name of 1 to 100 characters.");
    return this.store.update([QUESTIONS, callKey(id)], ([record, shown], now) => {
      const question = Object.values(current(record, now)).find((each) => each.id === id);
      const call = shown.value;
      if (question === undefined || call === undefined) return undefined;
      question.answer = { id, approved, by };
      shown.value = undefined;
      return call;
    });
  }

  /** Refuses the calls that wait here. Their questions stay open. */
  close(): void {
    this.closedBy = new SallyportError("ENDED", "the guard is stopping");
    for (const { reject } of this.waiters) reject(this.closedBy);
  }

  private async ask({ fingerprint, ...request }: ApprovalRequest): Promise<void> {
    const { id, expiresAt } = request;
    const call = { ...request, askedAt: Date.now() };
    const outcome = await this.store.update([QUESTIONS, callKey(id)], ([record, shown], now) => {
      const questions = current(record, now);
      if (Object.hasOwn(questions, fingerprint) || expiresAt <= now) return "known";
      if (Object.keys(questions).length >= MAX_WAITING) return "full";
      record.value = { ...questions, [fingerprint]: { id, expiresAt } };
      record.expiresAt = Math.max(record.expiresAt, expiresAt);
      Object.assign(shown, { value: call, expiresAt });
      return "new";
    });
    if (outcome === "full") throw tooMany();
    if (outcome === "new") this.options.announce?.(call);
  }

  /** One update serves every call that waits here. A store that is away for a while loses none of them. */
  private async poll(): Promise<void> {
    if (this.isPolling) return;
    for (this.isPolling = true; this.waiters.size > 0; await sleep(POLL_MS)) await this.collect().catch(() => {});
    this.isPolling = false;
  }

  private async collect(): Promise<void> {
    const waiters = [...this.waiters];
    const taken = await this.store.update([QUESTIONS], ([record], now) => {
      const questions = current(record, now);
      return waiters.map(({ request: { fingerprint } }) => {
        const question = questions[fingerprint];
        if (question?.answer === undefined) return question && "open";
        delete record.value![fingerprint];
        delete questions[fingerprint];
        return question.answer;
      });
    });
    for (const [index, { request, resolve, reject }] of waiters.entries()) {
      const answer = taken[index];
      // An identical call has used the answer up, so this one asks for its own.
      if (answer === undefined) await this.ask(request).catch(reject);
      else if (answer !== "open") resolve(answer);
    }
  }
}

function current({ value = {} }: StoredRecord<Questions>, now: number): Questions {
  return Object.fromEntries(Object.entries(value).filter(([, { expiresAt }]) => expiresAt > now));
}

function tooMany(): SallyportError {
  return new SallyportError("LIMIT_EXCEEDED", `${MAX_WAITING} calls are waiting for approval already`);
}
