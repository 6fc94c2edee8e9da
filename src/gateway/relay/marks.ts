import { SallyportError } from "../../core/errors.ts";
import { RecordKey } from "../../core/store.ts";
import type { ReplySummary } from "../../protocols/summary.ts";
import { inTurns } from "../../text/scanners/slices.ts";
import type { Caller } from "../callers.ts";
import { fingerprints, type Turn } from "./fingerprints.ts";

/** There is a mark for each turn, so they share records, by the start of their hash. */
const BUCKET_DIGITS = 4;
const MARK_DIGITS = 24;
const BUCKET_CAPACITY = 128;

/** When each mark expires. */
type Bucket = Record<string, number>;

/** Remembers which conversations have been confidential, which their history does not show. */
export class Marks {
  private readonly caller: Caller;
  private readonly runMarks: readonly string[];

  constructor(caller: Caller, runId: string | undefined) {
    this.caller = caller;
    this.runMarks = runId === undefined ? [] : [`run ${runId}`];
  }

  async anyOn(history: readonly Turn[]): Promise<boolean> {
    const { marks, keys } = await this.placesOf([...this.runMarks, ...(await fingerprints(history)).flat()]);
    return this.caller.guard.store.update([...keys.values()], (records, now) => {
      const buckets = new Map([...keys.keys()].map((id, index) => [id, records[index]!.value]));
      return marks.some((mark) => (buckets.get(bucketOf(mark))?.[mark] ?? 0) > now);
    });
  }

  markRun(): Promise<void> {
    return this.add(this.runMarks);
  }

  /** `reply` is as the client got it, since that is what comes back as history. */
  async markReply(history: readonly Turn[], reply: ReplySummary): Promise<void> {
    const answers = [...reply.answers.values()].filter(({ text, calls }) => text.trim() !== "" || calls.length > 0);
    const turns = answers.map(({ text, ...parts }) => ({ role: "assistant" as const, said: text, ...parts }));
    for (const turn of turns) await this.add((await fingerprints([...history, turn])).at(-1)!);
  }

  private async add(names: readonly string[]): Promise<void> {
    const { store, policy } = this.caller.guard;
    const { marks, keys } = await this.placesOf(names);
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

  private async placesOf(names: readonly string[]) {
    const { guard, id } = this.caller;
    const marks: string[] = [];
    await inTurns(names, (name) => marks.push(guard.digest(JSON.stringify(["mark", id, name])).slice(0, MARK_DIGITS)));
    const keys = new Map(marks.map(bucketOf).map((bucket) => [bucket, new RecordKey<Bucket>("mark", "", bucket)]));
    return { marks, keys };
  }
}

function bucketOf(mark: string): string {
  return mark.slice(0, BUCKET_DIGITS);
}
