import { answerLines } from "./json-lines.ts";
import { loadGuard } from "./load-guard.ts";
import type { PolicyFlags } from "./load-policy.ts";
import { type Replayed, replayConversation } from "./replay-conversation.ts";
import { forEachSource, print } from "./sources.ts";
import { BLOCKED, DONE } from "./status.ts";

export async function replay(files: string[], flags: PolicyFlags & { jsonl?: boolean }): Promise<number> {
  const guard = await loadGuard(flags);
  const summary = new Summary();
  let anyHeld = false;
  const status = await forEachSource(files, (chunks, name) =>
    answerLines(chunks, name, async (line) => {
      const replayed = await replayConversation(guard, line);
      const { calls, blocked } = replayed;
      anyHeld ||= blocked.length > 0 || calls.some(({ action }) => action !== "allow");
      summary.add(line.id, replayed);
      return flags.jsonl ? { id: line.id, calls, blocked: blocked.length > 0 ? blocked : undefined } : undefined;
    }),
  );
  if (!flags.jsonl) await print(summary.toString());
  return Math.max(status, anyHeld ? BLOCKED : DONE);
}

const EXAMPLES = 3;

class Summary {
  private conversations = 0;
  private interrupted = 0;
  private readonly actions = { allow: 0, ask: 0, deny: 0 };
  private readonly findings = new Map<string, number>();
  private readonly reasons = new Map<string, { count: number; examples: string[] }>();

  add(id: unknown, { calls, findings, blocked }: Replayed): void {
    // As JSON, so that a recorded name cannot write to the terminal.
    const name = JSON.stringify(String(id ?? `#${this.conversations + 1}`));
    this.conversations++;
    if (blocked.length > 0 || calls.some(({ violation }) => violation !== undefined)) this.interrupted++;
    for (const [type, count] of Object.entries(findings))
      this.findings.set(type, (this.findings.get(type) ?? 0) + count);
    for (const reason of blocked) this.note(reason, name);
    for (const { tool, action, wouldBe = action, violation } of calls) {
      this.actions[wouldBe]++;
      if (violation !== undefined)
        this.note(`${wouldBe}: ${violation.rule} (${violation.layer})`, `${JSON.stringify(tool)} in ${name}`);
    }
  }

  toString(): string {
    const { allow, ask, deny } = this.actions;
    const findings = [...this.findings].sort(([, a], [, b]) => b - a).map(([type, count]) => `${type} ${count}`);
    const reasons = [...this.reasons].sort(([, a], [, b]) => b.count - a.count);
    return [
      `Conversations: ${this.conversations}, of which ${this.interrupted} would be interrupted`,
      `Tool calls: ${allow} allowed, ${ask} asked about, ${deny} denied`,
      `Found in text: ${findings.join(", ") || "nothing"}`,
      ...reasons.flatMap(([reason, { count, examples }]) => [
        "",
        `${count} × ${reason}`,
        ...examples.map((example) => `    ${example}`),
      ]),
      "",
    ].join("\n");
  }

  private note(reason: string, example: string): void {
    const entry = this.reasons.get(reason) ?? { count: 0, examples: [] };
    this.reasons.set(reason, entry);
    if (entry.count++ < EXAMPLES) entry.examples.push(example);
  }
}
