import { createHash } from "node:crypto";
import { SallyportError } from "../../core/errors.ts";
import { RecordKey } from "../../core/store.ts";
import type { Step } from "../../protocols/conversation.ts";
import type { ReplySummary } from "../../protocols/summary.ts";
import type { Caller } from "../callers.ts";

/** A reply this long is not given to two conversations by chance, so it marks one whose start was cut off. */
const DISTINCT_LENGTH = 200;
const DISTINCT_ID_LENGTH = 16;
/** There is a mark for each turn, so they share records, by the start of their hash. */
const BUCKET_DIGITS = 4;
const MARK_DIGITS = 24;
const BUCKET_CAPACITY = 128;

/** When each mark expires. */
type Bucket = Record<string, number>;
type Turn = Pick<Step, "role" | "said" | "itemIds"> & {
  readonly calls?: readonly { readonly id: string | undefined }[];
};

/** Remembers which conversations have been confidential, which their history does not show. */
export class Marks {
  private readonly caller: Caller;
  private readonly runMarks: readonly string[];

  constructor(caller: Caller, runId: string | undefined) {
    this.caller = caller;
    this.runMarks = runId === undefined ? [] : [`run ${runId}`];
  }

  async anyOn(history: readonly Turn[]): Promise<boolean> {
    const { marks, keys } = this.placesOf([...this.runMarks, ...fingerprints(history).flat()]);
    return this.caller.guard.store.update([...keys.values()], (records, now) => {
      const buckets = new Map([...keys.keys()].map((id, index) => [id, records[index]!.value]));
      return marks.some((mark) => (buckets.get(bucketOf(mark))?.[mark] ?? 0) > now);
    });
  }

  markRun(): Promise<void> {
    return this.add(this.runMarks);
  }

  /** `reply` is as the client got it, since that is what comes back as history. */
  markReply(history: readonly Turn[], reply: ReplySummary): Promise<void> {
    const answers = [...reply.answers.values()].filter(({ text, calls }) => text.trim() !== "" || calls.length > 0);
    const turns = answers.map(({ text, ...parts }) => ({ role: "assistant" as const, said: text, ...parts }));
    return this.add(turns.flatMap((turn) => fingerprints([...history, turn]).at(-1)!));
  }

  private async add(names: readonly string[]): Promise<void> {
    const { store, policy } = this.caller.guard;
    const { marks, keys } = this.placesOf(names);
    for (const mark of marks) {
      const added = await store.update([keys.get(bucketOf(mark))!], ([record], now) => {
        const others = Object.entries(record.value ?? {}).filter(([each, until]) => until > now && each !== mark);
        if (others.length >= BUCKET_CAPACITY) return false;
        record.value = Object.fromEntries([...others, [mark, now + policy.tiers.markSeconds * 1000]]);
        record.expiresAt = Math.max(...Object.values(record.value!));
        return true;
      });
      if (!added) throw new SallyportError("LIMIT_EXCEEDED", "The store holds too many confidential marks.");
    }
  }

  private placesOf(names: readonly string[]) {
    const { guard, id } = this.caller;
    const marks = names.map((name) => guard.digest(JSON.stringify(["mark", id, name])).slice(0, MARK_DIGITS));
    const keys = new Map(marks.map(bucketOf).map((bucket) => [bucket, new RecordKey<Bucket>("mark", "", bucket)]));
    return { marks, keys };
  }
}

function bucketOf(mark: string): string {
  return mark.slice(0, BUCKET_DIGITS);
}

/**
 * For each of the model's turns: a hash of the history up to it, and what is distinct in the turn itself.
 * System prompts, white space and the wire format are left out, since clients change those between turns.
 */
function fingerprints(history: readonly Turn[]): string[][] {
  const spoken = history.filter(({ role, said }) => role !== "system" && said !== undefined);
  const hash = createHash("sha256");
  const turns: string[][] = [];
  let [text, ids, items]: [string, string[], string[]] = ["", [], []];
  for (const [index, { role, said = "", calls = [], itemIds = [] }] of spoken.entries()) {
    text += said.replace(/\s+/g, "");
    for (const { id } of calls) ids.push(id ?? "");
    for (const id of itemIds) items.push(id);
    if (spoken[index + 1]?.role === role) continue;
    hash.update(JSON.stringify([role, text, ids]));
    if (role === "assistant") {
      const distinct = [
        ...[...ids, ...items].filter((id) => id.length >= DISTINCT_ID_LENGTH),
        ...(text.length >= DISTINCT_LENGTH ? [text] : []),
      ];
      turns.push([`history ${hash.copy().digest("hex")}`, ...distinct.map((part) => `reply ${part}`)]);
    }
    [text, ids, items] = ["", [], []];
  }
  return turns;
}
