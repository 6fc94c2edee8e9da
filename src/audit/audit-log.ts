import { setTimeout as sleep } from "node:timers/promises";
import type { SallyportError } from "../core/errors.ts";
import type { GuardEvent, Observer } from "../core/observer.ts";
import { unavailable } from "../stores/failures.ts";
import { WHAT } from "./database.ts";
import type { Writing } from "./thread.ts";
import { systemEvent } from "./writer.ts";

/** How long an event that nobody waits for may stay in memory, while the database is well. */
const FLUSH_MS = 250;
const PATIENCE_MS = 1400;
const RETRY_MS = 250;
const MAX_BATCH = 2000;
const MAX_QUEUED = 20_000;

const SILENT = unavailable(WHAT, "it does not answer");
const BEHIND = unavailable(WHAT, `at least ${MAX_QUEUED / 2} events are waiting to be written`);

interface Waiter {
  /** How many events must have been written. */
  readonly through: number;
  readonly done: (error?: SallyportError) => void;
}

/** Refusals, approvals and uses of consent are on disk before the guard answers. */
const mustBeDurable = ({ action, approval, consent }: GuardEvent): boolean =>
  action !== "allow" || approval !== undefined || consent === "used";

/** An observer that writes events in batches. While it cannot write, it has the guard refuse all work. */
export class AuditLog implements Observer {
  /** Events that found the queue full. */
  dropped = 0;
  private readonly writer: Writing;
  private readonly onChange: ((failure: SallyportError | undefined) => void) | undefined;
  private readonly queue: string[] = [];
  private readonly waiters = new Set<Waiter>();
  private failure: SallyportError | undefined;
  private timer: NodeJS.Timeout | undefined;
  private written = 0;
  private droppedAndNoted = 0;
  private isWriting = false;
  private isClosed = false;

  /** @internal */
  constructor(writer: Writing, onChange?: (failure: SallyportError | undefined) => void) {
    this.writer = writer;
    this.onChange = onChange;
  }

  get queued(): number {
    return this.queue.length;
  }

  assertReady(): void {
    if (this.failure !== undefined) throw this.failure;
    // Half of the room is left for the work that is under way.
    if (this.queue.length >= MAX_QUEUED / 2) throw BEHIND;
  }

  record(event: GuardEvent): void | Promise<void> {
    if (this.queue.length >= MAX_QUEUED || this.isClosed) {
      this.dropped++;
      return mustBeDurable(event) ? Promise.reject(this.failure ?? BEHIND) : undefined;
    }
    this.queue.push(JSON.stringify(event));
    if (mustBeDurable(event)) return this.flush();
    if (this.queue.length >= MAX_BATCH) void this.write();
    else this.schedule();
    return undefined;
  }

  /** Resolves when all that has been recorded is on disk. Rejects within a second and a half if it cannot be. */
  flush(): Promise<void> {
    if (this.queue.length === 0) return Promise.resolve();
    void this.write();
    if (this.failure !== undefined) return Promise.reject(this.failure);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => this.fail(SILENT), PATIENCE_MS);
      const waiter: Waiter = {
        through: this.written + this.queue.length,
        done: (error) => {
          clearTimeout(timer);
          this.waiters.delete(waiter);
          if (error === undefined) resolve();
          else reject(error);
        },
      };
      this.waiters.add(waiter);
    });
  }

  /** Removes the events from before that time, and gives their number. */
  async prune(before: number): Promise<number> {
    let total = 0;
    for (let removed = -1; removed !== 0 && !this.isClosed; total += removed) {
      // Other processes need the lock too.
      if (removed > 0) await sleep(20);
      removed = await this.writer.prune(before);
    }
    return total;
  }

  /** Writes what is left. Rejects, with the number of events lost, if it cannot. */
  async close(): Promise<void> {
    if (this.isClosed) return;
    const failure = await this.flush().catch((error: SallyportError) => error);
    this.isClosed = true;
    this.failure = unavailable(WHAT, "it has been closed");
    clearTimeout(this.timer);
    await this.writer.close();
    if (failure) throw unavailable(WHAT, `${this.queue.length} events were not written. ${failure.message}`);
  }

  private schedule(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      void this.write();
    }, FLUSH_MS);
  }

  private async write(): Promise<void> {
    if (this.isWriting) return;
    this.isWriting = true;
    // The refusals of one turn of the event loop share a commit.
    await new Promise(setImmediate);
    let isUrgent = true;
    while (isUrgent && this.queue.length > 0 && !this.isClosed) {
      await this.writeBatch(this.queue.slice(0, MAX_BATCH));
      isUrgent = this.waiters.size > 0 || this.queue.length >= MAX_BATCH;
    }
    this.isWriting = false;
    if (this.queue.length > 0 && !this.isClosed) this.schedule();
  }

  private async writeBatch(texts: readonly string[]): Promise<void> {
    const watchdog = setTimeout(() => this.fail(this.failure ?? SILENT), PATIENCE_MS);
    while (!this.isClosed) {
      try {
        await this.writer.append(this.written, texts);
        this.advance(texts.length);
        break;
      } catch (error) {
        this.fail(error as SallyportError);
        await sleep(RETRY_MS);
      }
    }
    clearTimeout(watchdog);
  }

  private advance(count: number): void {
    this.queue.splice(0, count);
    this.written += count;
    for (const waiter of this.waiters) if (waiter.through <= this.written) waiter.done();
    if (this.isClosed) return;
    if (this.failure !== undefined) this.onChange?.(undefined);
    this.failure = undefined;
    if (this.dropped === this.droppedAndNoted) return;
    this.record(
      systemEvent(`${this.dropped - this.droppedAndNoted} events were lost while the log could not be written.`),
    );
    this.droppedAndNoted = this.dropped;
  }

  private fail(failure: SallyportError): void {
    if (this.isClosed) return;
    if (this.failure === undefined) this.onChange?.(failure);
    this.failure = failure;
    for (const waiter of this.waiters) waiter.done(failure);
  }
}
