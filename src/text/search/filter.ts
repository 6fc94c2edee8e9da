import { lowestBit } from "./bytes.ts";
import { type Detector, SHAPE_GROUPS, type Shape, type ShapeGroup } from "./detector.ts";
import { BUCKETS, buildByteTable, buildPairTable, FIELD } from "./filter-tables.ts";
import type { View } from "./view.ts";

export type ShapedDetector = Detector & { trigger: { group: ShapeGroup; shapes: readonly Shape[] } };

const THREE_FIELDS = (1 << (3 * FIELD)) - 1;
/** The text is filtered in stretches of 255 blocks of three words, so that the lists below stay small. */
const STRETCH = 3 * 255;

// Lists that pass from one step to the next. Passes never overlap, so all filters share them.
const blockWords = new Int32Array(256);
const blockFronts = new Int32Array(256);
const blockBacks = new Int32Array(256);
const roughHits = new Int32Array(2048);
const closeHits = new Int32Array(4 * STRETCH * FIELD + 2);

/** For each bit of three fields: how far its anchor is from the first pair read, and its group. */
const BIT_OFFSETS = Int8Array.from({ length: 32 }, (_, bit) => 2 * Math.floor(bit / FIELD) + (bit & 1) - 3);
const BIT_GROUPS = Uint8Array.from({ length: 32 }, (_, bit) => ((bit % FIELD) >> 1) % SHAPE_GROUPS.length);

/**
 * The one pass over the text. It proposes every anchor that has the shape a detector asked for.
 * It may waste work; it must never lose an anchor.
 *
 * A mispredicted branch costs as much as filtering 20 bytes, so the first two steps have none: each
 * writes every result to a list, and moves on in that list only if it was a hit.
 */
export class Filter {
  /** The anchors of the latest run for each detector, ascending, and how many there are. */
  readonly anchors: number[][];
  readonly counts: Int32Array;
  private readonly pairTable: Int32Array;
  private readonly byteTable: Int32Array;
  private readonly bucketOwners: Uint8Array;
  private readonly ownedBuckets: Int32Array;

  constructor(detectors: readonly ShapedDetector[]) {
    const triggers = detectors.map(({ trigger }) => trigger);
    this.anchors = detectors.map(() => [0]);
    this.counts = new Int32Array(detectors.length);
    this.pairTable = buildPairTable(triggers);
    ({ table: this.byteTable, owners: this.bucketOwners, owned: this.ownedBuckets } = buildByteTable(triggers));
  }

  /**
   * Finds the anchors from `from` to `limit`, and maybe a few before. Returns a bit for each detector
   * that has some. The counts of the others are left as they were.
   */
  run(view: View, from: number, limit: number): number {
    const end = (limit + 7) >> 2;
    let found = 0;
    for (let word = (from + 2) >> 2; word < end; word += STRETCH) {
      const rough = findRoughly(view.words, this.pairTable, word, Math.min(word + STRETCH, end));
      if (rough > 0) found = this.deal(findClosely(view.data, this.byteTable, rough, limit), found);
    }
    return found;
  }

  private deal(count: number, foundBefore: number): number {
    let found = foundBefore;
    const { anchors, counts, bucketOwners, ownedBuckets } = this;
    for (let index = 0; index < count; index += 2) {
      const anchor = closeHits[index]! >> 3;
      const firstBucket = (closeHits[index]! & 7) * BUCKETS;
      for (let buckets = closeHits[index + 1]!; buckets !== 0; ) {
        const detector = bucketOwners[firstBucket + lowestBit(buckets)]!;
        const slot = counts[detector]! & (0 - ((found >> detector) & 1));
        anchors[detector]![slot] = anchor;
        counts[detector] = slot + 1;
        found |= 1 << detector;
        buckets &= ~ownedBuckets[detector]!;
      }
    }
    return found;
  }
}

/**
 * Lists the places where three aligned pairs in a row fit a group, as the third is in the words from
 * `start` to `end`. Each entry is a position, and the bits of the three pairs from there.
 */
function findRoughly(words: Int32Array, table: Int32Array, start: number, end: number): number {
  let blocks = 0;
  let carry = (table[words[start - 1]! & 0xffff]! >>> (2 * FIELD)) | (table[words[start - 1]! >>> 16]! >>> FIELD);
  for (let word = start; word < end; word = (word + 3) | 0) {
    const index = word & 0xfffffff;
    const one = words[index]!;
    const two = words[index + 1]!;
    const three = words[index + 2]!;
    const second = table[one >>> 16]!;
    const third = table[two & 0xffff]!;
    const fifth = table[three & 0xffff]!;
    const sixth = table[three >>> 16]!;
    const front = carry | table[one & 0xffff]! | (second << FIELD) | (third << (2 * FIELD));
    const back =
      (second >>> (2 * FIELD)) | (third >>> FIELD) | table[two >>> 16]! | (fifth << FIELD) | (sixth << (2 * FIELD));
    carry = (fifth >>> (2 * FIELD)) | (sixth >>> FIELD);
    blockWords[blocks & 255] = word;
    blockFronts[blocks & 255] = front;
    blockBacks[blocks & 255] = back;
    blocks = (blocks + (((front & back & THREE_FIELDS) - THREE_FIELDS) >>> 31)) | 0;
  }
  let count = 0;
  for (let block = 0; block < blocks; block++) {
    const position = blockWords[block & 255]! << 2;
    count = listRoughHit(count, position, ~blockFronts[block & 255]! & THREE_FIELDS);
    count = listRoughHit(count, (position + 6) | 0, ~blockBacks[block & 255]! & THREE_FIELDS);
  }
  return count;
}

function listRoughHit(count: number, position: number, fits: number): number {
  roughHits[count & 2046] = position;
  roughHits[(count & 2046) + 1] = fits;
  return (count + (((0 - fits) >> 31) & 2)) | 0;
}

/** Keeps the rough hits whose every byte fits one bucket of shapes. */
function findClosely(data: DataView, table: Int32Array, roughCount: number, limit: number): number {
  let count = 0;
  let done = 0;
  for (let index = 0; index < roughCount; ) {
    const fits = roughHits[(index & 2046) + 1]! & ~done;
    const lowest = fits & ((0 - fits) | 0);
    const bit = (31 - Math.clz32(lowest)) & 31;
    const anchor = (roughHits[index & 2046]! + BIT_OFFSETS[bit]!) | 0;
    // Past the text, the padding fits every shape.
    if (anchor > limit) break;
    const group = BIT_GROUPS[bit]!;
    const rows = group << 11;
    const low = data.getInt32(anchor - 2, true);
    const high = data.getInt32(anchor + 2, true);
    const buckets =
      table[rows | (low & 0xff)]! &
      table[rows | 0x100 | ((low >> 8) & 0xff)]! &
      table[rows | 0x200 | ((low >> 16) & 0xff)]! &
      table[rows | 0x300 | (low >>> 24)]! &
      table[rows | 0x400 | (high & 0xff)]! &
      table[rows | 0x500 | ((high >> 8) & 0xff)]! &
      table[rows | 0x600 | ((high >> 16) & 0xff)]! &
      table[rows | 0x700 | (high >>> 24)]!;
    closeHits[count] = (anchor << 3) | group;
    closeHits[count + 1] = buckets;
    count = (count + (((buckets | (0 - buckets)) >> 31) & 2)) | 0;
    // All ones while this entry has more hits.
    const more = (lowest - fits) >> 31;
    done = (done | lowest) & more;
    index = (index + (~more & 2)) | 0;
  }
  return count;
}
