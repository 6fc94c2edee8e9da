import { TO_LOWER } from "./bytes.ts";
import { StartFilter } from "./start-filter.ts";
import { foldLiteral, type View } from "./view.ts";

export interface Literal<Value> {
  /** Its length in the folded text. */
  readonly length: number;
  readonly value: Value;
  /** Set where the bytes alone do not tell: outside ASCII, and when case matters. */
  readonly exact: string | undefined;
}

interface Node<Value> {
  edge: string;
  /** The first byte of each child's edge. */
  keys: number[];
  children: Node<Value>[];
  literals: Literal<Value>[] | undefined;
}

export type Accept<Value> = (view: View, start: number, literal: Literal<Value>) => boolean;

/** Words or values to find in a folded text, as a radix tree. Case is ignored unless asked for. */
export class LiteralSet<Value> {
  private readonly roots: (Node<Value> | undefined)[] = new Array(256);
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
    const { bytes, exact } = foldLiteral(text);
    if (bytes.length < shortest) return;
    const key = bytes.toLowerCase();
    this.starts.add(key);
    const node = this.nodeFor(key);
    const bytesTell = !this.caseSensitive && !/[\x80-\xff]/.test(bytes);
    const literal = { length: key.length, value, exact: bytesTell ? undefined : exact };
    if (node.literals === undefined) node.literals = [literal];
    else node.literals.push(literal);
  }

  /** The longest literal at `start` that `accept` agrees to. */
  longestAt(view: View, start: number, accept?: Accept<Value>): Literal<Value> | undefined {
    const { bytes, length } = view;
    if (start + 4 <= length && !this.starts.mayStartWith(view.data.getInt32(start, true))) return undefined;
    let longest: Literal<Value> | undefined;
    let position = start;
    let node = this.roots[TO_LOWER[view.at(start)]!];
    while (node !== undefined) {
      const { edge, keys, literals } = node;
      const stop = Math.min(edge.length, length - position);
      let matched = 1;
      while (matched < stop && TO_LOWER[bytes[position + matched]!] === edge.charCodeAt(matched)) matched++;
      position += matched;
      const next = TO_LOWER[view.at(position)]!;
      if (matched < edge.length) break;
      if (literals !== undefined) longest = this.firstOf(literals, view, start, accept) ?? longest;
      let child = 0;
      while (child < keys.length && keys[child] !== next) child++;
      node = child < keys.length ? node.children[child] : undefined;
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
    const leaf = (edge: string): Node<Value> => ({ edge, keys: [], children: [], literals: undefined });
    let node = this.roots[key.charCodeAt(0)] ?? leaf(key);
    this.roots[key.charCodeAt(0)] = node;
    for (let depth = 0; ; ) {
      const { edge } = node;
      let shared = 0;
      while (shared < edge.length && edge.charCodeAt(shared) === key.charCodeAt(depth + shared)) shared++;
      if (shared < edge.length) {
        node.children = [
          { edge: edge.slice(shared), keys: node.keys, children: node.children, literals: node.literals },
        ];
        node.keys = [edge.charCodeAt(shared)];
        node.edge = edge.slice(0, shared);
        node.literals = undefined;
      }
      depth += shared;
      if (depth === key.length) return node;
      let child = node.keys.indexOf(key.charCodeAt(depth));
      if (child < 0) {
        child = node.keys.push(key.charCodeAt(depth)) - 1;
        node.children.push(leaf(key.slice(depth)));
      }
      node = node.children[child]!;
    }
  }
}
