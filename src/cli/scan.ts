import { SallyportError } from "../core/errors.ts";
import { ROLES } from "../core/finding.ts";
import type { JsonObject } from "../core/object.ts";
import type { Guard } from "../guard/guard.ts";
import type { Run } from "../guard/run.ts";
import { resolvePolicy } from "../policy/resolve.ts";
import type { Policy } from "../policy/schema.ts";
import { actionFor } from "../text/scanners/passage-handler.ts";
import { answerLines } from "./json-lines.ts";
import { openGuard } from "./load-guard.ts";
import { loadPolicy, type PolicyFlags } from "./load-policy.ts";
import { forEachSource, print } from "./sources.ts";
import { assertNoNul, BLOCKED, CommandError, complain, DONE } from "./status.ts";

export async function scan(files: string[], flags: PolicyFlags & { jsonl?: boolean }): Promise<number> {
  const policy = await loadPolicy(flags);
  const guard = await openGuard(flags.jsonl ? policy : withoutFlagging(policy));
  if (flags.jsonl) return forEachSource(files, (chunks, name) => scanLines(guard, chunks, name));
  // One run, so that a value found in one file is masked in the files after it.
  const run = guard.run({ redactOnly: true });
  return forEachSource(files, (chunks, name) => scanText(run, chunks, name));
}

/** Plain output shows no findings, so a detector that would only flag is not worth its time. */
function withoutFlagging(policy: Policy): Policy {
  const resolved = resolvePolicy(policy);
  for (const detector of [resolved.scanners.injection, resolved.scanners.injectionModel]) {
    if (detector !== undefined && actionFor(detector, "user") === "flag") detector.enabled = false;
  }
  return resolved;
}

async function scanText(run: Run, chunks: AsyncIterable<Buffer>, name: string): Promise<number> {
  // Keeps a byte order mark, as it keeps every other byte outside a finding.
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  const stream = run.inputStream();
  for await (const chunk of chunks) {
    const text = decoder.decode(chunk, { stream: true });
    assertNoNul(text);
    await print(stream.push(text));
    if (stream.blocked) break;
  }
  if (!stream.blocked) decoder.decode();
  try {
    await print(await stream.end());
  } catch (error) {
    if (!(error instanceof SallyportError)) throw error;
    complain(`${name}: ${error.message}. The rest of it was not printed.`);
    return BLOCKED;
  }
  for (const { id, wouldBlock } of stream.result.report)
    if (wouldBlock) complain(`${name}: the scanner "${id}" would have blocked this.`);
  return DONE;
}

async function scanLines(guard: Guard, chunks: AsyncIterable<Buffer>, name: string): Promise<number> {
  let anyBlocked = false;
  const status = await answerLines(chunks, name, async (line): Promise<JsonObject> => {
    const role = ROLES.find((known) => known === String(line.role ?? "user").toLowerCase());
    if (typeof line.text !== "string") throw new CommandError('it needs "text", a string');
    if (role === undefined) throw new CommandError(`its "role" must be one of: ${ROLES.join(", ")}`);
    const { text, blocked, findings, reason } = await guard.run().input(line.text, { role });
    anyBlocked ||= blocked;
    return { id: line.id, text, blocked, findings, reason };
  });
  return Math.max(status, anyBlocked ? BLOCKED : DONE);
}
