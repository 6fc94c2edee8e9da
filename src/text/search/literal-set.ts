import { TO_LOWER } from "./bytes.ts";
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
  children: Map<number, Node<Value>> | undefined;
  literals: Literal<Value>[] | undefined;
}

export type Accept<Value> = (view: View, start: number, literal: Literal<Value>) => boolean;

const START_SLOTS = 2048;
const slotOf = (window: number): number => Math.imul(window, 0x9e3779b1) >>> 21;

/** Words or values to find in a folded text, as a radix tree. Case is ignored unless asked for. */
export class LiteralSet<Value> {
  private readonly roots: (Node<Value> | undefined)[] = new Array(256);
  /** Hashes of how the literals begin, so that `seek` can pass most positions by. */
  private readonly starts = Buffer.allocUnsafe(START_SLOTS).fill(0);
  private readonly minLength: number;
  private readonly caseSensitive: boolean;

  /** Literals shorter than `minLength`, which is at most 4, are left out. */
  constructor({ minLength = 1, caseSensitive = false } = {}) {
    this.minLength = minLength;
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

  /** Returns the values of every literal that is spelled so, with this one last. */
  add(text: string, value: Value): Literal<Value>[] {
    const { bytes, exact } = foldLiteral(text);
    if (bytes.length < this.minLength) return [];
    const key = bytes.toLowerCase();
    let window = 0;
    for (let index = 0; index < this.minLength; index++) window = (window << 8) | key.charCodeAt(index);
    this.starts[slotOf(window)] = 1;
    const node = this.nodeFor(key);
    const inexact = /[\x80-\xff]/.test(bytes) ? exact.toLowerCase() : undefined;
    node.literals ??= [];
    node.literals.push({ length: key.length, value, exact: this.caseSensitive ? exact : inexact });
    return node.literals;
  }

  /** The longest literal at `start` that `accept` agrees to. */
  longestAt(view: View, start: number, accept?: Accept<Value>): Literal<Value> | undefined {
    let longest: Literal<Value> | undefined;
    let position = start;
    let node = this.roots[TO_LOWER[view.at(start)]!];
    while (node !== undefined && view.hasInAnyCase(position, node.edge)) {
      position += node.edge.length;
      if (node.literals !== undefined) longest = this.firstOf(node.literals, view, start, accept) ?? longest;
      node = node.children?.get(TO_LOWER[view.at(position)]!);
    }
    return longest;
  }

  /** The first position from `from` where a literal may start, or `limit`. */
  seek(view: View, from: number, limit: number): number {
    const { bytes } = view;
    const { starts, minLength } = this;
    const mask = minLength === 4 ? -1 : (1 << (8 * minLength)) - 1;
    const stop = Math.min(limit, view.length - minLength + 1);
    let window = 0;
    for (let index = from; index < from + minLength - 1; index++) window = (window << 8) | TO_LOWER[bytes[index]!]!;
    let position = from;
    for (; position < stop; position++) {
      window = ((window << 8) | TO_LOWER[bytes[position + minLength - 1]!]!) & mask;
      if (starts[slotOf(window)] === 1) break;
    }
    return position;
  }

  private firstOf(literals: Literal<Value>[], view: View, start: number, accept?: Accept<Value>) {
    for (const literal of literals) {
      if (literal.exact !== undefined) {
        const found = view.exactSlice(start, start + literal.length);
        if ((this.caseSensitive ? found : found.toLowerCase()) !== literal.exact) continue;
      }
      if (accept === undefined || accept(view, start, literal)) return literal;
    }
    return undefined;
  }

  private nodeFor(key: string): Node<Value> {
    const leaf = (edge: string): Node<Value> => ({ edge, children: undefined, literals: undefined });
    let node = this.roots[key.charCodeAt(0)] ?? leaf(key);
    this.roots[key.charCodeAt(0)] = node;
    for (let depth = 0; ; ) {
      const { edge } = node;
      let shared = 0;
      while (shared < edge.length && edge[shared] === key[depth + shared]) shared++;
      if (shared < edge.length) {
        const rest = { edge: edge.slice(shared), children: node.children, literals: node.literals };
        node.edge = edge.slice(0, shared);
        node.children = new Map<number, Node<Value>>().set(edge.charCodeAt(shared), rest);
        node.literals = undefined;
      }
      depth += shared;
      if (depth === key.length) return node;
      node.children ??= new Map();
      const child: Node<Value> = node.children.get(key.charCodeAt(depth)) ?? leaf(key.slice(depth));
      node.children.set(key.charCodeAt(depth), child);
      node = child;
    }
  }
}
