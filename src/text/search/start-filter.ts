import { unitOf } from "./units.ts";
import type { View } from "./view.ts";

/** Makes four bytes the same in any case, and merges a few other bytes as well. */
const ANY_CASE = 0x20202020;
const FIRST_BYTES = [0, 0xff, 0xffff, 0xffffff, -1];
const MAX_STRIDE = 8;
const FEWEST_SLOT_BITS = 6;
const MOST_SLOT_BITS = 21;
/** The table grows eightfold when it has fewer slots than this for each literal. */
const SLOTS_PER_LITERAL = 64;

const hashOf = (window: number): number => Math.imul(window, 0x9e3779b1);

/**
 * Tells where one of some literals may start, from hashes of four bytes at a time. It may propose a
 * position in vain; it must never pass one.
 */
export class StartFilter {
  /** Bit n is set in the slot of the four bytes that some literal has n bytes from its start. */
  private slots = emptySlots(FEWEST_SLOT_BITS);
  private shift = 32 - FEWEST_SLOT_BITS;
  /** The hash of each window, with its n in the low bits, from which a larger table is filled. */
  private readonly windows: number[] = [];
  /** Every literal has a window at each of its first `stride` bytes, so one probe rules out as many starts. */
  private stride = MAX_STRIDE;
  /** Bit n is set if there is a literal of n bytes, for n below four. */
  private shortLengths = 0;
  private count = 0;

  add(bytes: string): void {
    const width = Math.min(bytes.length, 4);
    this.shortLengths |= (1 << width) & 0b1110;
    this.stride = Math.min(this.stride, bytes.length - width + 1);
    let window = 0;
    for (let index = 0; index < width - 1; index++) window |= unitOf(bytes, index) << (8 * index + 8);
    for (let offset = 0; offset < this.stride; offset++) {
      window = (window >>> 8) | (unitOf(bytes, offset + width - 1) << (8 * width - 8));
      const entry = (hashOf((window | ANY_CASE) & FIRST_BYTES[width]!) & -MAX_STRIDE) | offset;
      this.windows.push(entry);
      this.mark(entry);
    }
    if (++this.count * SLOTS_PER_LITERAL > this.slots.length && 32 - this.shift < MOST_SLOT_BITS) this.grow();
  }

  mayStartWith(four: number): boolean {
    const { shortLengths } = this;
    const window = four | ANY_CASE;
    if ((this.offsetsOf(window) & 1) !== 0) return true;
    if (shortLengths === 0) return false;
    const short = this.offsetsOf(window & 0xffffff) | this.offsetsOf(window & 0xffff);
    return (short & 1) !== 0 || ((shortLengths & 2) !== 0 && (this.offsetsOf(window & 0xff) & 1) !== 0);
  }

  /** The first position from `from` where a literal may start, or `limit`. */
  seek({ data, length }: View, from: number, limit: number): number {
    const { slots, shift, stride } = this;
    const stop = Math.min(limit, length - 3);
    let position = from;
    if (stride > 1) {
      for (let probe = from + stride - 1; probe < stop; probe += stride, position += stride) {
        let offsets = slots[hashOf(data.getInt32(probe, true) | ANY_CASE) >>> shift]! & ((1 << stride) - 1);
        while (offsets !== 0) {
          const offset = 31 - Math.clz32(offsets);
          if (this.mayStartWith(data.getInt32(probe - offset, true))) return probe - offset;
          offsets ^= 1 << offset;
        }
      }
    }
    while (position < stop && !this.mayStartWith(data.getInt32(position, true))) position++;
    return position;
  }

  private offsetsOf(window: number): number {
    return this.slots[hashOf(window) >>> this.shift]!;
  }

  private mark(entry: number): void {
    this.slots[entry >>> this.shift]! |= 1 << (entry & (MAX_STRIDE - 1));
  }

  private grow(): void {
    this.shift -= 3;
    this.slots = emptySlots(32 - this.shift);
    for (const entry of this.windows) this.mark(entry);
  }
}

/** A typed array is quick to make only up to 64 bytes. Node's pool serves the next sizes. */
function emptySlots(bits: number): Uint8Array {
  return bits === FEWEST_SLOT_BITS ? new Uint8Array(1 << bits) : Buffer.allocUnsafe(1 << bits).fill(0);
}
