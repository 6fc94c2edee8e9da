import { createRequire } from "node:module";
import type * as Acorn from "acorn";
import { withoutMarks } from "../taint.ts";
import { derived, joined, listOf, NO_NAMED, OPAQUE, recordOf, type Semantics, type Value } from "./values.ts";

type Node = Acorn.AnyNode;

let acorn: typeof Acorn | undefined;
const OPTIONS: Acorn.Options = {
  ecmaVersion: "latest",
  allowReturnOutsideFunction: true,
  allowAwaitOutsideFunction: true,
  allowImportExportEverywhere: true,
};

/** Returns false if the source is not JavaScript. It may be TypeScript, or a fragment. */
export function readJavaScript(source: string, semantics: Semantics): boolean {
  acorn ??= createRequire(import.meta.url)("acorn") as typeof Acorn;
  let program: Node;
  try {
    program = acorn.parse(source, OPTIONS);
  } catch {
    return false;
  }
  new JavaScriptReader(semantics).value(program);
  return true;
}

const isNode = (value: unknown): value is Node => typeof (value as Node | null)?.type === "string";

class JavaScriptReader {
  private readonly semantics: Semantics;

  constructor(semantics: Semantics) {
    this.semantics = semantics;
  }

  value(node: Node | null | undefined): Value {
    const { semantics } = this;
    switch (node?.type) {
      case undefined:
        return OPAQUE;
      case "Identifier":
        return semantics.name(node.name);
      case "Literal":
        return "regex" in node ? OPAQUE : { text: withoutMarks(String(node.value)) };
      case "TemplateLiteral":
        return joined(
          node.quasis.flatMap(({ value }, index) => [
            { text: withoutMarks(value.cooked ?? "") },
            ...node.expressions.slice(index, index + 1).map((each) => this.value(each)),
          ]),
        );
      case "TaggedTemplateExpression":
        return semantics.call(this.value(node.tag), [this.value(node.quasi)], NO_NAMED);
      case "BinaryExpression":
        return (node.operator === "+" ? joined : derived)([this.value(node.left), this.value(node.right)]);
      case "ArrayExpression":
        return listOf(node.elements.map((each) => this.value(each)));
      case "ObjectExpression":
        return recordOf(
          new Map(
            node.properties.map((each, index) =>
              each.type === "Property"
                ? [this.key(each.key, each.computed), this.value(each.value)]
                : [`...${index}`, this.value(each)],
            ),
          ),
        );
      case "SequenceExpression":
        return node.expressions.map((each) => this.value(each)).at(-1)!;
      case "AwaitExpression":
        return this.value(node.argument);
      case "ChainExpression":
        return this.value(node.expression);
      case "MemberExpression":
        return semantics.member(this.value(node.object), this.key(node.property, node.computed));
      case "CallExpression":
      case "NewExpression":
        return this.call(node);
      case "ImportExpression":
        return semantics.call(semantics.name("import"), [this.value(node.source)], NO_NAMED);
      case "ImportDeclaration": {
        const module = semantics.module(String(node.source.value));
        for (const each of node.specifiers)
          semantics.bind(
            each.local.name,
            each.type === "ImportSpecifier" ? semantics.member(module, this.key(each.imported, false)) : module,
          );
        return OPAQUE;
      }
      case "VariableDeclarator":
        return this.bind(node.id, this.value(node.init));
      case "AssignmentExpression":
        return this.bind(
          node.left,
          node.operator === "=" ? this.value(node.right) : joined([this.value(node.left), this.value(node.right)]),
        );
      case "FunctionDeclaration":
        if (node.id) semantics.bind(node.id.name, OPAQUE);
        return this.children(node);
      default:
        return this.children(node!);
    }
  }

  private children(node: Node): Value {
    return derived(
      Object.values(node)
        .flat()
        .filter(isNode)
        .map((child) => this.value(child)),
    );
  }

  private key(node: Node, computed: boolean): string {
    return !computed && node.type === "Identifier" ? node.name : this.value(node).text;
  }

  private call({ callee: target, arguments: given }: Acorn.CallExpression | Acorn.NewExpression): Value {
    const receiver = target.type === "MemberExpression" ? this.value(target.object) : undefined;
    const key = target.type === "MemberExpression" ? this.key(target.property, target.computed) : "";
    const callee =
      receiver === undefined
        ? this.value(target)
        : /^(?:call|apply)$/.test(key)
          ? receiver
          : this.semantics.member(receiver, key);
    const args = given.map((arg) => {
      // A callback is given something made from the call that it is passed to.
      if ("params" in arg)
        for (const parameter of arg.params)
          this.bind(parameter, key === "then" && receiver ? receiver : derived([callee]));
      return this.value(arg);
    });
    const spread = key === "call" ? args.slice(1) : key === "apply" ? (args[1]?.items ?? args.slice(1)) : args;
    return this.semantics.call(callee, spread, NO_NAMED, receiver);
  }

  private bind(target: Node, value: Value): Value {
    if (target.type === "Identifier") this.semantics.bind(target.name, value);
    else if (target.type !== "ObjectPattern") this.value(target);
    else {
      for (const each of target.properties) {
        if (each.type === "Property")
          this.bind(each.value, this.semantics.member(value, this.key(each.key, each.computed)));
      }
    }
    return value;
  }
}
