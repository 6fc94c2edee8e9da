import { createRequire } from "node:module";
import type { parser as Parser } from "@lezer/python";
import { UNKNOWN } from "../taint.ts";
import { unescapeLiteral } from "./literals.ts";
import { derived, joined, listOf, NO_NAMED, OPAQUE, recordOf, type Semantics, type Value } from "./values.ts";

type Node = ReturnType<typeof Parser.parse>["topNode"];

let parser: typeof Parser | undefined;
const PUNCTUATION = /^(?:[,()[\]{}]|Comment)$/;

/** Recovering from errors is slow, so only the first few thousand characters of a call get it. */
const LONGEST_RECOVERED = 4096;

/** Returns false if the source is not Python. */
export function readPython(source: string, semantics: Semantics, soFar: number): boolean {
  parser ??= (createRequire(import.meta.url)("@lezer/python") as { parser: typeof Parser }).parser;
  // In a notebook, a line that starts with ! is a shell command.
  const plain = source.replace(
    /^([ \t]*)!(?!=)(.+)$/gm,
    (_, indent, command) => `${indent}system(${JSON.stringify(command)})`,
  );
  let root: Node;
  try {
    root = (soFar > LONGEST_RECOVERED ? parser.configure({ strict: true }) : parser).parse(plain).topNode;
  } catch {
    return false;
  }
  new PythonReader(plain, semantics).value(root);
  return true;
}

function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  for (let child = node.firstChild; child !== null; child = child.nextSibling)
    if (!PUNCTUATION.test(child.name)) children.push(child);
  return children;
}

class PythonReader {
  private readonly source: string;
  private readonly semantics: Semantics;

  constructor(source: string, semantics: Semantics) {
    this.source = source;
    this.semantics = semantics;
  }

  value(node: Node): Value {
    const { semantics } = this;
    switch (node.name) {
      case "VariableName":
        return semantics.name(this.identifier(node));
      case "Number":
        return { text: this.text(node) };
      case "String":
      case "FormatString":
        return this.string(node);
      case "ContinuedString":
      case "ParenthesizedExpression":
      case "AwaitExpression": {
        const values = childrenOf(node).flatMap((child) => (child.name === "await" ? [] : this.value(child)));
        return values.length === 1 ? values[0]! : joined(values);
      }
      case "ArrayExpression":
      case "TupleExpression":
        return listOf(this.values(childrenOf(node)));
      case "DictionaryExpression": {
        const values = this.values(childrenOf(node).filter(({ name }) => name !== ":"));
        return recordOf(
          new Map(
            values.map((value, index) => [index % 2 === 1 ? values[index - 1]!.text : `${UNKNOWN}${index}`, value]),
          ),
        );
      }
      case "BinaryExpression":
        return this.binary(node);
      case "MemberExpression":
        return this.member(node)[0];
      case "CallExpression":
        return this.call(node);
      case "ImportStatement":
        return this.import(node);
      case "AssignStatement":
      case "NamedExpression":
        return this.assignment(childrenOf(node));
      case "WithStatement":
      case "ForStatement":
        return this.block(childrenOf(node));
      default:
        return derived(this.values(childrenOf(node)));
    }
  }

  private values(nodes: readonly Node[]): Value[] {
    return nodes.map((node) => this.value(node));
  }

  private text({ from, to }: Node): string {
    return this.source.slice(from, to);
  }

  /** Python reads ｅｖａｌ as eval. */
  private identifier(node: Node): string {
    return this.text(node).normalize("NFKC");
  }

  private string(node: Node): Value {
    const [opening = "", prefix = "", quotes = ""] =
      /^(\w*)("""|'''|"|')/.exec(this.source.slice(node.from, Math.min(node.to, node.from + 6))) ?? [];
    const literal = (from: number, to: number): Value => {
      const text = this.source.slice(from, to);
      return { text: /r/i.test(prefix) ? text : unescapeLiteral(text) };
    };
    const pieces: Value[] = [];
    let position = node.from + opening.length;
    for (const field of node.getChildren("FormatReplacement")) {
      const values = this.values(childrenOf(field));
      pieces.push(literal(position, field.from), { text: (values.length === 1 ? values[0]! : derived(values)).text });
      position = field.to;
    }
    const last = literal(position, node.to - quotes.length);
    return pieces.length === 0 ? last : joined([...pieces, last]);
  }

  private binary(node: Node): Value {
    const children = childrenOf(node);
    const operator = children.length === 3 ? this.text(children[1]!) : "";
    const [left = OPAQUE, , right = OPAQUE, ...rest] = this.values(children);
    if (operator === "+") return joined([left, right]);
    if (operator === "/") return { ...joined([{ text: left.text }, right], "/"), ref: left.ref };
    if (operator !== "%") return derived([left, right, ...rest]);
    const fillings = [...(right.items ?? [right])];
    return joined(
      left.text
        .split(/%[sdr]/)
        .flatMap((text, index) => (index === 0 ? [{ text }] : [{ text: (fillings.shift() ?? OPAQUE).text }, { text }])),
    );
  }

  private member(node: Node): [member: Value, object: Value] {
    const [target, ...keys] = childrenOf(node).filter(({ name }) => name !== ".");
    const object = this.value(target!);
    const values = keys.map((key) => (key.name === "PropertyName" ? { text: this.identifier(key) } : this.value(key)));
    return [
      values.length === 1 ? this.semantics.member(object, values[0]!.text) : derived([object, ...values]),
      object,
    ];
  }

  private call(node: Node): Value {
    const [target, list] = childrenOf(node);
    const [callee, receiver] =
      target!.name === "MemberExpression" ? this.member(target!) : [this.value(target!), undefined];
    const items = list === undefined ? [] : childrenOf(list);
    const args: Value[] = [];
    let named: Map<string, Value> | undefined;
    for (let index = 0; index < items.length; index++) {
      if (items[index + 1]?.name === "AssignOp" && items[index + 2] !== undefined) {
        named ??= new Map();
        named.set(this.text(items[index]!), this.value(items[index + 2]!));
        index += 2;
      } else if (items[index]!.name !== "*") args.push(this.value(items[index]!));
    }
    return this.semantics.call(callee, args, named ?? NO_NAMED, receiver);
  }

  private import(node: Node): Value {
    const { semantics } = this;
    const statement = this.identifier(node).replace(/#.*|[()\\]/g, " ");
    const [, from, list = ""] = /^(?:from\s+(\S+)\s+)?import\s*(.*)/s.exec(statement) ?? [];
    for (const item of list.split(",")) {
      const [name = "", , alias] = item.trim().split(/\s+/);
      if (name === "*" && from === "subprocess") {
        for (const each of ["run", "call", "Popen", "check_call", "check_output"])
          semantics.bind(each, semantics.module(`${from}.${each}`));
      } else if (from !== undefined) semantics.bind(alias ?? name, semantics.member(semantics.module(from), name));
      else semantics.bind(alias ?? name, semantics.module(name));
    }
    return OPAQUE;
  }

  private assignment(children: readonly Node[]): Value {
    const last = children.findLastIndex(({ name }) => name === "AssignOp");
    const values = this.values(children.slice(last + 1));
    const value = values.length === 1 ? values[0]! : listOf(values);
    const targets = children
      .slice(0, Math.max(last, 0))
      .filter(({ name }) => name !== "AssignOp" && name !== "TypeDef");
    for (const [index, target] of targets.entries()) {
      if (target.name === "VariableName")
        this.semantics.bind(
          this.identifier(target),
          targets.length === 1 ? value : (value.items?.[index] ?? derived([value])),
        );
      else this.value(target);
    }
    return value;
  }

  /** Binds the names of `with … as name` and `for name in …`. */
  private block(children: readonly Node[]): Value {
    let latest = OPAQUE;
    for (const [index, child] of children.entries()) {
      const before = children[index - 1]?.name;
      if (before === "as") this.semantics.bind(this.identifier(child), latest);
      else latest = child.name === "as" ? latest : this.value(child);
      if (before === "in")
        for (const target of children.slice(0, index))
          if (target.name === "VariableName") this.semantics.bind(this.identifier(target), derived([latest]));
    }
    return OPAQUE;
  }
}
