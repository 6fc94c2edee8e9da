import { useCallback, useEffect, useState } from "preact/hooks";

export type { Entry, Page } from "../src/audit/reader.ts";
export type { GuardEvent } from "../src/core/observer.ts";
export type { Status } from "../src/gateway/console/api.ts";
export type { LayerVerdict, Trial } from "../src/gateway/console/playground.ts";
export type { Coverage, Overview, ShadowCase } from "../src/gateway/console/reports.ts";
export type { WaitingCall } from "../src/stores/approval-queue.ts";

const TOKEN = "token";
const TIMEOUT_MS = 15_000;

export const hasToken = (): boolean => sessionStorage.getItem(TOKEN) !== null;

/** The token lasts as long as the tab. It is not a cookie, which every other port on this host would be sent. */
export function setToken(token: string | undefined, wasRefused = false): void {
  if (token === undefined) sessionStorage.removeItem(TOKEN);
  else sessionStorage.setItem(TOKEN, token);
  dispatchEvent(new CustomEvent("session", { detail: wasRefused }));
}

/** With a body, it posts. Rejects with a message that is fit to show. */
export async function request<Answer>(path: string, body?: object): Promise<Answer> {
  const response = await fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Error("The gateway cannot be reached.");
  });
  if (response.status === 401) setToken(undefined, true);
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => undefined);
  throw new Error(refusal?.error?.message ?? `The gateway answered with status ${response.status}.`);
}

export interface Loaded<Data> {
  data?: Data;
  error?: string;
  refresh(): void;
}

/** Loads when `key` changes, and again at each interval. An interval of 0 keeps what it has. */
export function usePolling<Data>(
  key: string,
  everyMs: number,
  load: () => Promise<Data> = () => request(key),
): Loaded<Data> {
  const [state, setState] = useState<{ key?: string; data?: Data; error?: string }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout>;
    let isCurrent = true;
    const poll = async () => {
      const outcome = await load().then(
        (data) => ({ data, error: undefined }),
        (error: Error) => ({ error: error.message }),
      );
      if (!isCurrent) return;
      setState((before) => ({ ...(before.key === key && before), key, ...outcome }));
      if (everyMs > 0) timer = setTimeout(poll, everyMs);
    };
    if (everyMs > 0 || state.key !== key) void poll();
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [key, everyMs, round]);
  const refresh = useCallback(() => setRound((count) => count + 1), []);
  return { ...(state.key === key && state), refresh };
}
