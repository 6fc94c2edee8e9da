import { ANY, type ByteClass, UNKNOWN } from "./bytes.ts";
import { type Detector, SHAPE_GROUPS } from "./detector.ts";
import type { View } from "./view.ts";

/**
 * The one pass over the text. It looks each aligned pair of bytes up in a table, and proposes an
 * anchor where three pairs in a row fit a shape. It may waste work; it must never lose an anchor.
 *
 * An entry has three fields, for the first, second and third pair. Each field has two bits for
 * each group, since an anchor can be at an odd or an even position. A clear bit means "fits".
 */
const FIELD = 2 * SHAPE_GROUPS.length;
const FIELD_MASK = (1 << FIELD) - 1;
const THIRD_FIELD = FIELD_MASK << (2 * FIELD);

/** The anchors of the latest pass, ascending, by group. Passes never overlap, so all share these. */
export const anchors = SHAPE_GROUPS.map(() => new Int32Array(0));
export const anchorCounts = new Int32Array(SHAPE_GROUPS.length);

export class Filter {
  private readonly table = new Int32Array(0x10000).fill(-1);

  constructor(detectors: readonly Detector[]) {
    const pairs = new Map<ByteClass, Map<ByteClass, number>>();
    for (const { trigger } of detectors) {
      if (!("shapes" in trigger)) continue;
      const group = SHAPE_GROUPS.indexOf(trigger.group);
      for (const shape of trigger.shapes) {
        for (let index = 0; index < 6; index++) {
          const first = shape[index] ?? ANY;
          const second = shape[index + 1] ?? ANY;
          const bit = 1 << ((index >> 1) * FIELD + 2 * group + 1 - (index & 1));
          const seconds = pairs.get(first) ?? new Map<ByteClass, number>();
          pairs.set(first, seconds.set(second, (seconds.get(second) ?? 0) | bit));
        }
      }
    }
    for (const [first, seconds] of pairs) {
      for (const [second, bits] of seconds) this.allow(membersOf(first), membersOf(second), bits);
    }
  }

  /** Fills `anchors` for the positions from `from` to `limit`, and maybe a few on either side. */
  run(view: View, from: number, limit: number): void {
    const { table } = this;
    const { words } = view;
    if (anchors[0]!.length < limit - from + 32)
      anchors.forEach((_, group) => {
        anchors[group] = new Int32Array(2 * (limit - from) + 1024);
      });
    for (let group = 0; group < SHAPE_GROUPS.length; group++) anchorCounts[group] = 0;
    const lastWord = (limit + 3) >> 2;
    let fourth = -1;
    for (let word = (from - 2) >> 2; word <= lastWord; word += 2) {
      const low = words[word]!;
      const high = words[word + 1]!;
      const first = (fourth << FIELD) | table[low & 0xffff]!;
      const second = (first << FIELD) | table[low >>> 16]!;
      const third = (second << FIELD) | table[high & 0xffff]!;
      fourth = (third << FIELD) | table[high >>> 16]!;
      if ((first & second & third & fourth & THIRD_FIELD) !== THIRD_FIELD) {
        propose(fitting(first) | (fitting(second) << FIELD), 4 * word - 3);
        propose(fitting(third) | (fitting(fourth) << FIELD), 4 * word + 1);
      }
    }
  }

  private allow(firsts: readonly number[], seconds: readonly number[], bits: number): void {
    const { table } = this;
    for (const second of seconds) {
      for (let index = 0; index < firsts.length; index++) table[firsts[index]! | (second << 8)]! &= ~bits;
    }
  }
}

function fitting(state: number): number {
  return (~state >>> (2 * FIELD)) & FIELD_MASK;
}

/** `fits` has one field for the two positions from `position`, and one for the two after them. */
function propose(fits: number, position: number): void {
  for (let rest = fits; rest !== 0; rest &= rest - 1) {
    const bit = 31 - Math.clz32(rest & -rest);
    const field = (FIELD - 1 - bit) >>> 31;
    const group = (bit - field * FIELD) >> 1;
    anchors[group]![anchorCounts[group]!++] = position + 2 * field + (bit & 1);
  }
}

const members = new WeakMap<ByteClass, number[]>();

function membersOf(byteClass: ByteClass): number[] {
  let list = members.get(byteClass);
  if (list === undefined) {
    list = [UNKNOWN];
    for (let byte = 0; byte < 256; byte++) if (byteClass[byte] === 1) list.push(byte);
    members.set(byteClass, list);
  }
  return list;
}
