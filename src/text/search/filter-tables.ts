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
    const shift = 2 * SHAPE_GROUPS.indexOf(group) + 1;
    for (const shape of shapes) notePairs(shape, shift, bitsByPair);
  }
  const table = new Int32Array(0x10000).fill((1 << (3 * FIELD)) - 1);
  for (const [first, seconds] of bitsByPair) {
    for (const [second, bits] of seconds) {
      for (const high of membersOf(second)) clear(table, high << 8, membersOf(first), bits);
    }
  }
  return table;
}

function notePairs(shape: Shape, shift: number, bitsByPair: Map<ByteClass, Map<ByteClass, number>>): void {
  for (let index = 0; index < 6; index++) {
    const first = shape[index] ?? ANY;
    const second = shape[index + 1] ?? ANY;
    const bit = 1 << ((2 - (index >> 1)) * FIELD + shift - (index & 1));
    if (!bitsByPair.has(first)) bitsByPair.set(first, new Map());
    const seconds = bitsByPair.get(first)!;
    seconds.set(second, (seconds.get(second) ?? 0) | bit);
  }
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
          const classes = new Set(shapes.map((shape) => shape[place] ?? ANY));
          for (const byteClass of classes)
            allow(table, (group * WINDOW + place) * 256, membersOf(byteClass), 1 << bucket);
        }
        owned[triggers.indexOf(trigger)]! |= 1 << bucket;
        owners[group * BUCKETS + bucket++] = triggers.indexOf(trigger);
      }
    }
  }
  return { table, owners, owned };
}

function allow(table: Int32Array, row: number, columns: readonly number[], bits: number): void {
  for (let index = 0; index < columns.length; index++) table[row + columns[index]!]! |= bits;
}

/** Which places a shape spells out, and then its first letters. */
function keyOf(shape: Shape): number {
  let wide = 0;
  let letters = 0;
  for (let place = 0; place < WINDOW; place++) {
    const bytes = membersOf(shape[place] ?? ANY);
    if (bytes.length > MEMBERS_OF_A_LETTER) wide |= 1 << place;
    if (place >= 1 && place <= 3) letters = (letters << 7) | (bytes[1]! & 0x7f);
  }
  return (wide << 21) | letters;
}

/** Into lists of shapes that are alike, and so allow little more than themselves. */
function split(shapes: readonly Shape[], parts: number): Shape[][] {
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
