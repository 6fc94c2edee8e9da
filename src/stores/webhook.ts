import { setTimeout as sleep } from "node:timers/promises";
import { SallyportError } from "../core/errors.ts";
import type { WaitingCall } from "./approval-queue.ts";

const TIMEOUT_MS = 5000;
const WAITS_MS = [0, 1000, 5000];

/**
 * Gives an `announce` for an `ApprovalQueue`, which posts each waiting call to a URL. The arguments stay out of it:
 * they are for those who may approve. `onFailure` is told why, if three tries fail.
 */
export function webhook(url: string, onFailure: (cause: string) => void): (call: WaitingCall) => void {
  const target = URL.canParse(url) ? new URL(url) : undefined;
  if (!target?.protocol.startsWith("http") || target.username !== "" || target.password !== "")
    throw new SallyportError("BAD_POLICY", "The webhook must be an http or https URL, with no user name or password.");

  async function post(body: string): Promise<void> {
    let cause = "";
    for (const wait of WAITS_MS) {
      await sleep(wait, undefined, { ref: false });
      try {
        const headers = { "content-type": "application/json" };
        const signal = AbortSignal.timeout(TIMEOUT_MS);
        const response = await fetch(url, { method: "POST", headers, body, signal, redirect: "manual" });
        await response.body?.cancel();
        if (response.ok) return;
        cause = `it answered with status ${response.status}`;
      } catch {
        cause = "it cannot be reached";
      }
    }
    onFailure(cause);
  }

  return ({ input: _input, domains: _domains, ...call }) => {
    // Chat services render `text`, so it holds nothing that a model wrote.
    const rules = call.violations.map(({ rule }) => rule).join(", ");
    const text = `Sallyport: a tool call is waiting for approval (${rules}). Its id is ${call.id}.`;
    void post(JSON.stringify({ version: 1, event: "approval.waiting", text, ...call }));
  };
}
