import * as v from "valibot";
import type { Verdict } from "../../core/scanning.ts";
import { label } from "../../policy/fields.ts";
import { Failure } from "../answer-parent.ts";

const MAX_VERDICT_BYTES = 1_000_000;
const offset = v.pipe(v.number(), v.integer(), v.minValue(0));
const verdictSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.check((json) => !Array.isArray(json)),
  v.strictObject({
    blocked: v.optional(v.boolean()),
    risk: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(1))),
    findings: v.optional(v.array(v.strictObject({ type: label, start: offset, end: offset })), []),
  }),
);

/** Reads the verdict at an address: its length in four bytes, then JSON with offsets into the UTF-8 `text`. */
export function readVerdict(memory: Buffer, address: number, text: Buffer): Verdict {
  const start = address + 4;
  const length = start <= memory.length ? memory.readUInt32LE(address) : Number.POSITIVE_INFINITY;
  if (length > MAX_VERDICT_BYTES || start + length > memory.length) {
    throw new Failure(`gave a verdict that is outside its memory or over ${MAX_VERDICT_BYTES} bytes`);
  }
  const { success, output } = v.safeParse(verdictSchema, memory.toString("utf8", start, start + length));
  if (!success) throw new Failure("gave a verdict that is not JSON of the form { blocked, risk, findings }");
  if (output.findings.some(({ start, end }) => start > end || end > text.length)) {
    throw new Failure("gave a finding that is outside the text");
  }
  const units = unitOffsets(
    text,
    output.findings.flatMap(({ start, end }) => [start, end]),
  );
  const findings = output.findings.map(({ type, start, end }) => ({
    type,
    start: units.get(start)!,
    end: units.get(end)!,
  }));
  return { ...output, findings };
}

/** The UTF-16 offset of each of these UTF-8 offsets. */
function unitOffsets(text: Buffer, offsets: number[]): Map<number, number> {
  const found = new Map<number, number>();
  let position = 0;
  let units = 0;
  for (const offset of offsets.sort((one, other) => one - other)) {
    for (; position < offset; position++) {
      const byte = text[position]!;
      if (byte >= 0xf0) units += 2;
      else if ((byte & 0xc0) !== 0x80) units++;
    }
    found.set(offset, units);
  }
  return found;
}
