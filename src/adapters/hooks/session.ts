import { join } from "node:path";
import { parseJson, stringifyJson } from "../../core/json.ts";
import { seal, unseal } from "../../core/seal.ts";
import { RecordKey } from "../../core/store.ts";
import type { Guard } from "../../guard/guard.ts";
import type { Run, SavedRun } from "../../guard/run.ts";
import { lock } from "../file-lock.ts";
import type { FileStore } from "../file-store.ts";
import type { HookEvent } from "./host.ts";

/** A session can be resumed, with its placeholders, for this long after its last event. */
const KEPT_MS = 30 * 86_400_000;

/** What one invocation leaves for the next. */
export interface SessionState {
  vault?: SavedRun;
  /** The loop counter hears of a user's turn with the next call, so a prompt waits for the invocation that makes it. */
  prompts: string[];
  /** The calls that were let through and have no result yet. */
  running: { id: string; sequence: number }[];
  /** The model has been told what a placeholder is. */
  advised: boolean;
}

/** Gives `work` the run of the event's session. Invocations of one session take turns, so none loses another's values. */
export async function inSession<Result>(
  guard: Guard,
  files: FileStore,
  { session, workspace }: HookEvent,
  work: (run: Run, state: SessionState) => Promise<Result>,
): Promise<Result> {
  const name = guard.digest(`session name ${session}`).slice(0, 32);
  const secret = Buffer.from(guard.digest(`session key ${session}`), "hex");
  const key = new RecordKey<string>("vault", "hook", name);
  const release = lock(join(files.folder, `${name}.lock`));
  try {
    const sealed = files.update([key], ([record]) => record.value);
    const state = sealed === undefined ? firstState(files) : (parseJson(unseal(secret, sealed)) as SessionState);
    // Without a session there is no telling one task's calls from another's, so nothing is counted.
    const runId = session === "" ? undefined : `hook:${name}`;
    const run = guard.run({ runId, workspace: workspace.length > 0 ? workspace : undefined });
    if (state.vault !== undefined) run.importVault(state.vault);
    const result = await work(run, state);
    const value = seal(secret, stringifyJson({ ...state, vault: run.exportVault() }));
    files.update([key], ([record], now) => Object.assign(record, { value, expiresAt: now + KEPT_MS }));
    return result;
  } finally {
    release();
  }
}

function firstState(files: FileStore): SessionState {
  files.sweep(Date.now() - KEPT_MS);
  return { prompts: [], running: [], advised: false };
}
