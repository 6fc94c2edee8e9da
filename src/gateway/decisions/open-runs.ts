import { randomBytes } from "node:crypto";
import type { Guard } from "../../guard/guard.ts";
import { ObservedRun } from "../../guard/observed-run.ts";
import type { Run } from "../../guard/run.ts";
import type { Caller } from "../callers.ts";
import { HttpError } from "../http-error.ts";
import { isSameToken } from "../operations.ts";

const CAPACITY = 10_000;
const IDLE_MS = 3_600_000;

export interface RunFields {
  readonly runId?: string;
  readonly runToken?: string;
  readonly agentId?: string;
}

export interface Access {
  readonly run: Run;
  /** The caller opened the run, or has its token. */
  readonly isOwner: boolean;
  /** The token, if this request opened the run. */
  readonly issued?: string;
}

interface OpenRun {
  run: Run;
  guard: Guard;
  readonly token: string;
  readonly keyId: Caller["id"];
  usedAt: number;
}

export function tokenRefusal(): HttpError {
  return new HttpError(403, "bad_run_token", 'This needs the "runToken" that was issued when the run was opened.');
}

/** The runs of the decision API. They hold originals, so they stay in this process. */
export class OpenRuns {
  /** Least recently used first. */
  private readonly runs = new Map<string, OpenRun>();
  /** The names of each key's runs, in the same order. */
  private readonly namesByKey = new Map<Caller["id"], Set<string>>();

  access(caller: Caller, { runId, runToken, agentId }: RunFields): Access {
    const start = () => startRun(caller, runId, agentId);
    if (runId === undefined) return { run: start(), isOwner: false };
    this.dropIdle();
    const name = nameOf(caller, runId);
    const known = this.runs.get(name);
    if (runToken !== undefined && known === undefined)
      throw new HttpError(404, "unknown_run", "There is no such run. It has ended, or was idle for too long.");
    if (runToken !== undefined && !isSameToken(runToken, known!.token)) throw tokenRefusal();

    const open = known ?? {
      run: start(),
      guard: caller.guard,
      token: randomBytes(32).toString("base64url"),
      keyId: caller.id,
      usedAt: 0,
    };
    if (open.guard !== caller.guard) {
      // The policy was reloaded.
      const run = startRun(caller, runId, open.run.agentId);
      run.importVault(open.run.exportVault());
      Object.assign(open, { run, guard: caller.guard });
    }
    this.markUsed(name, open);
    if (this.runs.size > CAPACITY) this.evict(caller);
    return known
      ? { run: open.run, isOwner: runToken !== undefined }
      : { run: open.run, isOwner: true, issued: open.token };
  }

  forget(caller: Caller, runId: string): void {
    this.drop(nameOf(caller, runId));
  }

  private markUsed(name: string, open: OpenRun): void {
    this.drop(name);
    open.usedAt = Date.now();
    this.runs.set(name, open);
    this.namesByKey.set(open.keyId, (this.namesByKey.get(open.keyId) ?? new Set<string>()).add(name));
  }

  /** The key that holds most gives way, so that one which opens runs without end loses only its own. */
  private evict({ id }: Caller): void {
    let most = this.namesByKey.get(id)!;
    for (const names of this.namesByKey.values()) if (names.size > most.size) most = names;
    // If each key holds one, the caller's is the run that was just opened.
    const [oldest] = most.size > 1 ? most : this.runs.keys();
    this.drop(oldest!);
  }

  private dropIdle(): void {
    for (const [name, { usedAt }] of this.runs) {
      if (usedAt > Date.now() - IDLE_MS) return;
      this.drop(name);
    }
  }

  private drop(name: string): void {
    const open = this.runs.get(name);
    if (open === undefined) return;
    this.runs.delete(name);
    const names = this.namesByKey.get(open.keyId)!;
    names.delete(name);
    if (names.size === 0) this.namesByKey.delete(open.keyId);
  }
}

function startRun({ guard, id }: Caller, runId: string | undefined, agentId: string | undefined): Run {
  // The prefix keeps whoever can reach this API from ending a proxied run, and so clearing its budget.
  const run = guard.run({ runId: runId && `decisions:${runId}`, agentId, scope: id });
  if (run instanceof ObservedRun) run.shownId = runId;
  return run;
}

function nameOf({ id }: Caller, runId: string): string {
  return JSON.stringify([id, runId]);
}
