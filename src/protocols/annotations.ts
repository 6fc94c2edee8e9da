import { isObject, type JsonObject } from "../core/object.ts";
import type { ReplyGuard } from "./reply-guard.ts";

const OFFSET_FIELDS = new Set(["start_index", "end_index", "index"]);

/** Moves the offsets of citations from the text that the model wrote to the text that the client gets. */
export async function shiftAnnotations(
  { run, answerFormat }: ReplyGuard,
  annotations: unknown,
  written: unknown,
  guarded: unknown,
): Promise<unknown> {
  if (written === guarded || typeof written !== "string" || typeof guarded !== "string") return annotations;
  if (!Array.isArray(annotations) || annotations.length === 0) return annotations;
  const offsets = new Set<number>();
  mapOffsets(annotations, (offset) => offsets.add(offset));

  // Providers count code points. Each stretch between two offsets grows or shrinks by itself.
  const characters = [...written];
  const limit = [...guarded].length;
  const shifted = new Map<number, number>();
  let [from, length] = [0, 0];
  for (const offset of [...offsets].sort((a, b) => a - b)) {
    const stretch = characters.slice(from, offset).join("");
    const { text, blocked } = await run.output(stretch, { format: answerFormat });
    length += [...(blocked ? stretch : text)].length;
    shifted.set(offset, Math.min(length, limit));
    from = offset;
  }
  return mapOffsets(annotations, (offset) => shifted.get(offset));
}

function mapOffsets(value: unknown, change: (offset: number) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapOffsets(item, change));
  if (!isObject(value)) return value;
  const changed: JsonObject = {};
  for (const [key, child] of Object.entries(value)) {
    const isOffset = OFFSET_FIELDS.has(key) && typeof child === "number" && child >= 0;
    changed[key] = isOffset ? change(child) : mapOffsets(child, change);
  }
  return changed;
}
