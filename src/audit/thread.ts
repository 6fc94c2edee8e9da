import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { type ErrorCode, SallyportError } from "../core/errors.ts";
import { unavailable } from "../stores/failures.ts";
import { WHAT } from "./database.ts";
import type { AuditReader } from "./reader.ts";
import type { AuditWriter } from "./writer.ts";

export type Writing = Pick<AuditWriter, "open" | "append" | "prune" | "close">;
export type Reading = Pick<AuditReader, "open" | "page" | "series" | "totals" | "close">;

export interface WorkerSetting {
  readonly role: "writer" | "reader";
  readonly address: string;
}

export interface Order {
  readonly id: number;
  readonly method: string;
  readonly args: readonly unknown[];
}

export interface Answer {
  readonly id: number;
  result?: unknown;
  error?: { readonly code: ErrorCode; readonly message: string };
}

const MAX_ORDERS = 64;

export function writerThread(address: string): Writing {
  const thread = new Thread({ role: "writer", address });
  return {
    open: thread.method("open"),
    append: thread.method("append"),
    prune: thread.method("prune"),
    close: thread.close,
  };
}

/** Apart from the writer, so that no query holds up a refusal. */
export function readerThread(address: string): Reading {
  const thread = new Thread({ role: "reader", address });
  const [open, page, series, totals] = ["open", "page", "series", "totals"].map((name) => thread.method(name));
  return { open, page, series, totals, close: thread.close } as Reading;
}

/** Keeps hashing and SQLite off the event loop. It starts when first used, and again if it has died. */
class Thread {
  private readonly setting: WorkerSetting;
  private readonly orders = new Map<number, (answer: Answer) => void>();
  private worker: Worker | undefined;
  private lastId = 0;

  constructor(setting: WorkerSetting) {
    this.setting = setting;
  }

  method(method: string): <Result>(...args: unknown[]) => Promise<Result> {
    return async <Result>(...args: unknown[]) => {
      if (this.orders.size >= MAX_ORDERS) throw unavailable(WHAT, "too many queries are waiting for it");
      this.worker ??= this.start();
      const id = ++this.lastId;
      this.worker.ref();
      this.worker.postMessage({ id, method, args } satisfies Order);
      const { result, error } = await new Promise<Answer>((resolve) => this.orders.set(id, resolve));
      this.orders.delete(id);
      if (this.orders.size === 0) this.worker?.unref();
      if (error !== undefined) throw new SallyportError(error.code, error.message);
      return result as Result;
    };
  }

  readonly close = async (): Promise<void> => {
    if (this.worker !== undefined && this.orders.size === 0) await this.method("close")();
    await this.worker?.terminate();
  };

  private start(): Worker {
    const program = createRequire(import.meta.url).resolve("#audit-worker");
    // The process's own flags may load an SDK, or be of a kind that a worker refuses.
    return new Worker(program, { workerData: this.setting, execArgv: [] })
      .on("message", (answer: Answer) => this.orders.get(answer.id)?.(answer))
      .on("error", () => {})
      .on("exit", () => {
        this.worker = undefined;
        const { code, message } = unavailable(WHAT, "its thread has ended");
        for (const [id, answer] of this.orders) answer({ id, error: { code, message } });
      });
  }
}
