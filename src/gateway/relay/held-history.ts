import { createHash } from "node:crypto";
import { parseJson, stringifyJson } from "../../core/json.ts";
import { seal, unseal } from "../../core/seal.ts";
import { RecordKey } from "../../core/store.ts";
import type { SavedRun } from "../../guard/run.ts";
import type { HeldCalls } from "../../protocols/held-calls.ts";
import { HttpError } from "../http-error.ts";
import { callerSecret, type ModelRequest } from "./model-request.ts";

/** What the guard needs of a history that the provider holds, and that the next request will not carry. */
export interface HeldHistory extends HeldCalls {
  /** The only upstream that knows the response's id. */
  readonly upstream: string;
  readonly confidential: boolean;
  readonly confidentialFinding: string | undefined;
  readonly vault: SavedRun;
}

/** Both the name and the key depend on the caller and the response, so the store alone reveals nothing. */
function placeOf({ caller, headers }: ModelRequest, responseId: string) {
  const derive = (use: string) => caller.guard.digest(JSON.stringify([use, callerSecret(caller, headers), responseId]));
  const record = new RecordKey<string>("vault", caller.id, derive("history name"));
  return { record, key: createHash("sha256").update(derive("history key")).digest() };
}

export async function saveHistory(request: ModelRequest, responseId: string, history: HeldHistory): Promise<void> {
  const { store, policy } = request.caller.guard;
  const { record, key } = placeOf(request, responseId);
  const sealed = seal(key, stringifyJson(history));
  await store.update([record], ([stored], now) => {
    stored.value = sealed;
    stored.expiresAt = now + policy.gateway.historySeconds * 1000;
  });
}

export async function loadHistory(request: ModelRequest, responseId: string): Promise<HeldHistory> {
  const { record, key } = placeOf(request, responseId);
  const sealed = await request.caller.guard.store.update([record], ([stored]) => stored.value);
  if (sealed === undefined) {
    const why = "It has expired, or was made by another caller or not through this gateway.";
    const message = `The response in "previous_response_id" was not found. ${why} Send the history itself.`;
    throw new HttpError(400, "previous_response_not_found", message);
  }
  return parseJson(unseal(key, sealed)) as HeldHistory;
}
