import { TO_LOWER } from "./bytes.ts";
import { StartFilter } from "./start-filter.ts";
import { unitOf } from "./units.ts";
import { foldLiteral, type View } from "./view.ts";

export interface Literal<Value> {
  /** Its length in the folded text. */
  readonly length: number;
  readonly value: Value;
  /** Set where the bytes alone do not tell: outside ASCII, and when case matters. */
  readonly exact: string | undefined;
}

/** Its edge is the part of `key` from where its parent's ends to `end`. */
interface Node<Value> {
  readonly key: string;
  end: number;
  /** The first byte of its edge, in lower case. */
  readonly byte: number;
  child: Node<Value> | undefined;
  sibling: Node<Value> | undefined;
  literals: Literal<Value>[] | undefined;
}

/** Few, since each run that masks a value makes a set. */
const ROOTS = 32;

const byteOf = (key: string, index: number): number => TO_LOWER[unitOf(key, index)]!;

function withByte<Value>(first: Node<Value> | undefined, byte: number): Node<Value> | undefined {
  let node = first;
  while (node !== undefined && node.byte !== byte) node = node.sibling;
  return node;
}

function leaf<Value>(key: string, depth: number, sibling: Node<Value> | undefined): Node<Value> {
  return { key, end: key.length, byte: byteOf(key, depth), child: undefined, sibling, literals: undefined };
}

export type Accept<Value> = (view: View, start: number, literal: Literal<Value>) => boolean;

/** Words or values to find in a folded text, as a radix tree. Case is ignored unless asked for. */
export class LiteralSet<Value> {
  private readonly roots: (Node<Value> | undefined)[] = new Array(ROOTS);
  private readonly starts = new StartFilter();
  private readonly caseSensitive: boolean;

  constructor({ caseSensitive = false } = {}) {
    this.caseSensitive = caseSensitive;
  }

  /** From entries such as `["call phone fax", PHONE]`. */
  static ofWords<Value>(entries: readonly (readonly [words: string, value: Value])[]): LiteralSet<Value> {
    const set = new LiteralSet<Value>();
    for (const [words, value] of entries) {
      for (const word of words.trim().split(/\s+/)) set.add(word, value);
    }
    return set;
  }

  /** Leaves the literal out if, once folded, it is shorter than `shortest`. */
  add(text: string, value: Value, shortest = 1): void {
    const { bytes, exact, isAscii } = foldLiteral(text);
    if (bytes.length < shortest) return;
    this.starts.add(bytes);
    const node = this.nodeFor(bytes);
    const literal = { length: bytes.length, value, exact: isAscii && !this.caseSensitive ? undefined : exact };
    if (node.literals === undefined) node.literals = [literal];
    else node.literals.push(literal);
  }

  /** The longest literal at `start` that `accept` agrees to. */
  longestAt(view: View, start: number, accept?: Accept<Value>): Literal<Value> | undefined {
    const { bytes, length } = view;
    if (start + 4 <= length && !this.starts.mayStartWith(view.data.getInt32(start, true))) return undefined;
    let longest: Literal<Value> | undefined;
    const first = TO_LOWER[view.at(start)]!;
    let depth = 0;
    for (let node = withByte(this.roots[first % ROOTS], first); node !== undefined; ) {
      const { key, end, literals } = node;
      const stop = Math.min(end, length - start);
      for (depth++; depth < stop && TO_LOWER[bytes[start + depth]!] === byteOf(key, depth); ) depth++;
      const next = TO_LOWER[view.at(start + depth)]!;
      if (depth < end) break;
      if (literals !== undefined) longest = this.firstOf(literals, view, start, accept) ?? longest;
      node = withByte(node.child, next);
    }
    return longest;
  }

  /** The first position from `from` where a literal may start, or `limit`. */
  seek(view: View, from: number, limit: number): number {
    return this.starts.seek(view, from, limit);
  }

  private firstOf(literals: Literal<Value>[], view: View, start: number, accept?: Accept<Value>) {
    for (const literal of literals) {
      if (literal.exact !== undefined && !this.isSpelled(view, start, literal.exact)) continue;
      if (accept === undefined || accept(view, start, literal)) return literal;
    }
    return undefined;
  }

  private isSpelled(view: View, start: number, exact: string): boolean {
    for (let index = 0; index < exact.length; index++) {
      const unit = view.unitAt(start + index);
      if (unit === exact.charCodeAt(index)) continue;
      if (this.caseSensitive || String.fromCharCode(unit).toUpperCase() !== exact[index]!.toUpperCase()) return false;
    }
    return true;
  }

  private nodeFor(key: string): Node<Value> {
    const root = byteOf(key, 0) % ROOTS;
    let node = withByte(this.roots[root], byteOf(key, 0));
    if (node === undefined) {
      this.roots[root] = leaf(key, 0, this.roots[root]);
      return this.roots[root];
    }
    for (let depth = 1; ; depth++) {
      const stop = Math.min(node.end, key.length);
      while (depth < stop && byteOf(node.key, depth) === byteOf(key, depth)) depth++;
      if (depth < node.end) {
        const { end, child, literals }: Node<Value> = node;
        node.child = { key: node.key, end, byte: byteOf(node.key, depth), child, sibling: undefined, literals };
        node.end = depth;
        node.literals = undefined;
      }
      if (depth === key.length) return node;
      const child: Node<Value> | undefined = withByte(node.child, byteOf(key, depth));
      if (child === undefined) {
        node.child = leaf(key, depth, node.child);
        return node.child;
      }
      node = child;
    }
  }
}
