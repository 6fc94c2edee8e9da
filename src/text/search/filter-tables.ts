import { ANY, type ByteClass, UNKNOWN } from "./bytes.ts";
import { SHAPE_GROUPS, type Shape, type ShapeGroup } from "./detector.ts";

interface Trigger {
  readonly group: ShapeGroup;
  readonly shapes: readonly Shape[];
}

/** Two bits for each group, since an anchor can be at an odd or an even position. */
export const FIELD = 2 * SHAPE_GROUPS.length;
/** How many bytes of a shape the filter looks at. */
const WINDOW = 8;
export const BUCKETS = 32;
/** Its two cases, and the padding. */
const MEMBERS_OF_A_LETTER = 3;

/**
 * For each pair of bytes: three fields, which say of which groups it can be the third, the second
 * and the first pair of a shape. A clear bit means that it can.
 */
export function buildPairTable(triggers: readonly Trigger[]): Int32Array {
  const bitsByPair = new Map<ByteClass, Map<ByteClass, number>>();
  for (const { group, shapes } of triggers) {
    for (const shape of shapes) {
      for (let index = 0; index < 6; index++) {
        const [first = ANY, second = ANY] = [shape[index], shape[index + 1]];
        const bit = 1 << ((2 - (index >> 1)) * FIELD + 2 * SHAPE_GROUPS.indexOf(group) + 1 - (index & 1));
        const seconds = bitsByPair.get(first) ?? new Map<ByteClass, number>();
        bitsByPair.set(first, seconds.set(second, (seconds.get(second) ?? 0) | bit));
      }
    }
  }
  const table = new Int32Array(0x10000).fill((1 << (3 * FIELD)) - 1);
  for (const [first, seconds] of bitsByPair) {
    for (const [second, bits] of seconds) {
      for (const high of membersOf(second)) clear(table, high << 8, membersOf(first), bits);
    }
  }
  return table;
}

function clear(table: Int32Array, row: number, columns: readonly number[], bits: number): void {
  for (let index = 0; index < columns.length; index++) table[row + columns[index]!]! &= ~bits;
}

/**
 * For each group, place in the window and byte: the buckets that allow it. A bucket holds a few
 * similar shapes of one trigger. `owners` gives the trigger of a bucket, and `owned` the reverse.
 */
export function buildByteTable(triggers: readonly Trigger[]) {
  const table = new Int32Array(SHAPE_GROUPS.length * WINDOW * 256);
  const owners = new Uint8Array(SHAPE_GROUPS.length * BUCKETS);
  const owned = new Int32Array(triggers.length);
  for (const [group, name] of SHAPE_GROUPS.entries()) {
    const members = triggers
      .filter((trigger) => trigger.group === name)
      .sort((a, b) => a.shapes.length - b.shapes.length);
    let bucket = 0;
    for (const [index, trigger] of members.entries()) {
      const weights = members.slice(index).map(({ shapes }) => Math.sqrt(shapes.length));
      const fair = Math.ceil(((BUCKETS - bucket) * weights[0]!) / weights.reduce((sum, weight) => sum + weight));
      const share = Math.min(trigger.shapes.length, fair, BUCKETS - bucket - weights.length + 1);
      for (const shapes of split(trigger.shapes, share)) {
        for (let place = 0; place < WINDOW; place++) {
          const row = (group * WINDOW + place) * 256;
          for (const byteClass of new Set(shapes.map((shape) => shape[place] ?? ANY))) {
            for (const byte of membersOf(byteClass)) table[row + byte]! |= 1 << bucket;
          }
        }
        owned[triggers.indexOf(trigger)]! |= 1 << bucket;
        owners[group * BUCKETS + bucket++] = triggers.indexOf(trigger);
      }
    }
  }
  return { table, owners, owned };
}

/** Into lists of shapes that spell out the same places, and alike, and so allow little more than themselves. */
function split(shapes: readonly Shape[], parts: number): Shape[][] {
  const keyOf = (shape: Shape) => {
    const at = (place: number) => membersOf(shape[place] ?? ANY);
    let wide = 0;
    for (let place = 0; place < WINDOW; place++) wide |= Number(at(place).length > MEMBERS_OF_A_LETTER) << place;
    return [1, 2, 3].reduce((key, place) => key * 256 + at(place)[1]!, wide);
  };
  const sorted = shapes.map((shape) => ({ shape, key: keyOf(shape) })).sort((a, b) => a.key - b.key);
  const edge = (part: number) => Math.floor((part * shapes.length) / parts);
  return Array.from({ length: parts }, (_, part) => sorted.slice(edge(part), edge(part + 1)).map(({ shape }) => shape));
}

const members = new WeakMap<ByteClass, number[]>();

/** The padding after the text is a member of every class, since it may turn out to be anything. */
function membersOf(byteClass: ByteClass): number[] {
  let list = members.get(byteClass);
  if (list === undefined) {
    list = [UNKNOWN];
    for (let byte = byteClass.indexOf(1); byte >= 0; byte = byteClass.indexOf(1, byte + 1)) list.push(byte);
    members.set(byteClass, list);
  }
  return list;
}
