import type { IncomingMessage } from "node:http";
import { answerCall } from "../../audit/answers.ts";
import type { Page } from "../../audit/reader.ts";
import { FILTERS } from "../../audit/rows.ts";
import type { Reading } from "../../audit/thread.ts";
import type { Resolution } from "../../guard/approvals.ts";
import { pseudonymOf } from "../../guard/events.ts";
import type { Guard } from "../../guard/guard.ts";
import type { WaitingCall } from "../../stores/approval-queue.ts";
import { readJson } from "../http/body.ts";
import { HttpError } from "../http-error.ts";
import { isAdmin, type Operations } from "../operations.ts";
import { jsonReply, type Reply } from "../reply.ts";
import { consoleFile, PRIVATE_HEADERS } from "./pages.ts";
import { tryOut } from "./playground.ts";
import { coverage, overview, shadowReport } from "./reports.ts";

const MAX_BODY_BYTES = 1024 * 1024;
const PAGE = 100;

export interface Status {
  mode: string;
  policy: string;
  /** Whether calls wait for approval. */
  waits: boolean;
  /** The gateway's clock, which the browser's may not match. */
  now: number;
  waiting: WaitingCall[];
}

/** `name` follows the console's path. Only the page's own files are served without the admin token. */
export async function serveConsole(
  operations: Operations,
  guard: Guard,
  request: IncomingMessage,
  name: string,
): Promise<Reply> {
  const file = request.method === "GET" ? await consoleFile(name) : undefined;
  if (file !== undefined) return file;
  if (!isAdmin(operations, request.headers))
    throw new HttpError(401, "bad_admin_token", "This needs the admin token, as a bearer token.");
  return jsonReply(await answer(operations, guard, request, name), { ...PRIVATE_HEADERS });
}

async function answer(operations: Operations, guard: Guard, request: IncomingMessage, name: string): Promise<object> {
  const query = new URL(request.url!, "http://localhost").searchParams;
  const range = query.get("range") ?? "day";
  switch (`${request.method} ${name}`) {
    case "GET api/status":
      return statusOf(operations, guard);
    case "GET api/events":
      return events(auditOf(operations), guard, query);
    case "GET api/overview":
      return overview(auditOf(operations), range);
    case "GET api/shadow":
      return shadowReport(auditOf(operations), guard.policy, range);
    case "GET api/coverage":
      return coverage(operations.audit, guard);
    case "POST api/playground":
      return tryOut(guard, await readJson(request, MAX_BODY_BYTES));
    case "POST api/answer": {
      const { id, approved, by } = await readJson(request, MAX_BODY_BYTES);
      await answerCall({ ...operations, guard }, String(id), { approved, by } as Resolution);
      return {};
    }
    default:
      throw new HttpError(404, "not_found", "The console has no such path.");
  }
}

function auditOf({ audit }: Operations): Reading {
  if (audit === undefined) throw new HttpError(409, "audit_off", "The audit log is off, so there is nothing to show.");
  return audit;
}

async function statusOf({ approvals }: Operations, { policy, policyHash }: Guard): Promise<Status> {
  const waiting = await approvals.waiting();
  const waits = policy.approvals.wait;
  return { mode: policy.mode, policy: policyHash, waits, now: Date.now(), waiting };
}

function events(audit: Reading, guard: Guard, query: URLSearchParams): Promise<Page> {
  const from = query.has("from") ? Number(query.get("from")) : undefined;
  if (from !== undefined && !Number.isSafeInteger(from))
    throw new HttpError(400, "bad_input", '"from" must be the number of an event.');
  // An id that holds a protected value is kept under its pseudonym.
  const kept = (id: string) => (guard.scan(id).length === 0 ? id : pseudonymOf(id, (text) => guard.digest(text)));
  const filter = FILTERS.flatMap((name) => {
    const value = query.get(name);
    return value ? [[name, name === "run" || name === "agent" ? kept(value) : value]] : [];
  });
  return audit.page({ ...Object.fromEntries(filter), from, limit: PAGE });
}
