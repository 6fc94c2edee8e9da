import { deletesByUrl } from "../http.ts";
import { type Language, type Machine, mayRun, send } from "../machine.ts";
import { CREDENTIALS, DECODED, DOWNLOADED, isKnown, madeFrom, UNKNOWN } from "../taint.ts";
import { type Effect, effectOf } from "./functions.ts";
import { lastName, Names, refOf } from "./names.ts";
import { derived, joined, OPAQUE, type Semantics, textsOf, type Value } from "./values.ts";

type Named = ReadonlyMap<string, Value>;

const A_SHELL = /(?:^|\/)(?:(?:ba|z|da)?sh|cmd(?:\.exe)?|powershell)(?:\s+-i\b|$)/;

/** Whether a call decodes its argument, and so hides what it gives from a reader. */
export function decodes(effect: Effect | undefined, ref: string, args: readonly Value[]): boolean {
  return effect === "decode" || (/^Buffer(?:\.from)?$/.test(ref) && /^(?:base64|hex)/.test(args[1]?.text ?? ""));
}

/** Reports what the calls in a piece of code would do. */
export class Effects extends Names implements Semantics {
  private readonly machine: Machine;
  private readonly language: Language;
  private readonly stdin: string;
  private opensSocket = false;
  private opensShell = false;
  /** All that it has read or fetched, any of which it may print. */
  output: string;

  constructor(machine: Machine, language: Language, stdin: string) {
    super();
    this.machine = machine;
    this.language = language;
    this.stdin = stdin;
    this.output = madeFrom(stdin);
  }

  call(callee: Value, args: readonly Value[], named: Named, receiver?: Value): Value {
    const ref = refOf(callee);
    const all = [callee, ...args, ...named.values()];
    // As in map(eval, lines).
    if (args.some((arg) => arg.ref === "eval" || (arg.ref === "exec" && this.language === "python")))
      this.evaluate("eval", derived(all));
    // Only Python's exec evaluates. Elsewhere it starts a process.
    const effect = ref === "exec" && this.language !== "python" ? "process" : effectOf(ref);
    const result = decodes(effect, ref, args)
      ? { text: madeFrom(DECODED, textsOf(args)) }
      : (this.effect(effect, ref, args, named, receiver) ?? this.plainCall(ref, args, receiver) ?? derived(all));
    if (this.opensSocket && this.opensShell) this.machine.inspection.flag("reverse-shell");
    this.output = madeFrom(this.output, result.text);
    return result.ref === undefined && ref !== "" ? { ...result, ref: `${ref}()` } : result;
  }

  private plainCall(ref: string, args: readonly Value[], receiver: Value | undefined): Value | undefined {
    const [first] = args;
    const method = lastName(ref);
    if (/^(?:os\.getenv|os\.environ\.get)$/.test(ref) && first?.text === "HOME") return { text: "~" };
    if (method === "promisify" || ref === "shlex.split") return first;
    if (method === "join" && receiver !== undefined) {
      const [list, separator] = first?.items ? [first, receiver] : [receiver, first];
      if (list.items)
        return joined(
          list.items.map(({ text }) => ({ text })),
          separator?.text ?? ",",
        );
    }
    if (/^(?:split|strip|encode|decode|toString|trim)$/.test(method) && receiver !== undefined)
      return { text: receiver.text };
    if (method === "connect" && this.opensSocket) this.contact(first?.items?.[0] ?? args.at(-1), "");
    if (/^(?:send|sendall|write)$/.test(method) && this.opensSocket && first?.text.includes(CREDENTIALS))
      this.machine.inspection.flag("credential-upload");
    return undefined;
  }

  private effect(
    effect: Effect | undefined,
    ref: string,
    args: readonly Value[],
    named: Named,
    receiver: Value | undefined,
  ): Value | undefined {
    const { disk, inspection } = this.machine;
    const [first = named.values().next().value ?? OPAQUE, second] = args;
    const isMethod = ref.startsWith("pathlib.") && receiver !== undefined && ref.includes("()");
    const path = isMethod ? receiver.text : first.text;
    switch (effect) {
      case "evaluate":
        return this.evaluate(ref, ref.endsWith("unction") ? (args.at(-1) ?? OPAQUE) : first);
      case "import":
        if (ref === "__import__") inspection.flag("dynamic-evaluation", ref);
        mayRun(inspection, first.text, "import");
        return this.module(first.text);
      case "attribute":
        return this.member(first, second?.text ?? UNKNOWN);
      case "request":
        return this.request(ref, args, named);
      case "process":
        return this.process(ref, args.length > 0 ? args : [first], named);
      case "socket":
        this.opensSocket = true;
        inspection.flag("raw-socket");
        this.contact(first.items?.[0] ?? first.fields?.get("host") ?? args.find(({ text }) => text.includes(".")), "");
        return { text: DOWNLOADED };
      case "attach":
        this.opensShell = true;
        return OPAQUE;
      case "delete-tree":
      case "delete-file":
        disk.delete(path, lastName(ref), effect === "delete-tree");
        return OPAQUE;
      case "delete-resource":
        inspection.flag("delete-resource", lastName(ref));
        return OPAQUE;
      case "open":
        if (/^https?:/.test(path)) return this.request(ref, args, named);
        if (path === "0" || path === "/dev/stdin") return { text: madeFrom(this.stdin) };
        if (
          !/^[wax]|^r.?\+/.test((named.get("mode") ?? (isMethod ? args[0] : second))?.text.slice(0, 3) ?? "") ||
          /^(?:fs|Deno)\./.test(ref)
        )
          return { text: madeFrom(disk.read(path)) };
        disk.write(path, UNKNOWN, "open");
        return OPAQUE;
      case "write":
        disk.write(path, (isMethod ? first : (second ?? OPAQUE)).text, "write");
        return OPAQUE;
      case "path":
        return joined(isMethod ? [receiver, ...args] : args.map(({ text }) => ({ text })), "/");
      case "home":
        return { text: "~" };
      case "temp":
        return { text: "/tmp/made-by-code" };
      case "chdir":
        disk.changeFolder(path);
        return OPAQUE;
      case "stdin":
        return { text: madeFrom(this.stdin) };
      default:
        return undefined;
    }
  }

  private evaluate(ref: string, { text }: Value): Value {
    const name = lastName(ref);
    this.machine.inspection.flag("dynamic-evaluation", name);
    return { text: this.machine.runCode(this.language, text, this.stdin, name) };
  }

  private request(ref: string, args: readonly Value[], named: Named): Value {
    const fields = new Map([...named, ...args.flatMap((arg) => [...(arg.fields ?? [])])]);
    const methodFirst = /^(?:requests|httpx)\b.*\.request$/.test(ref);
    const url =
      args[methodFirst ? 1 : 0]?.fields === undefined
        ? (args[methodFirst ? 1 : 0] ?? fields.get("url"))
        : (fields.get("url") ?? fields.get("hostname") ?? fields.get("host"));
    const method = (methodFirst ? args[0] : fields.get("method"))?.text ?? lastName(ref);
    const sent = [...args, ...fields.values()].flatMap((value) => [value, ...(value.fields?.values() ?? [])]);
    // A request object has been judged where it was made.
    if (!url?.ref?.endsWith("Request()") && !/\.(?:close|mount|create)$|headers/.test(ref))
      this.contact(url ?? OPAQUE, textsOf(sent).join("\n"));
    if (deletesByUrl(method, url?.text ?? "")) this.machine.inspection.flag("http-delete");
    return { text: DOWNLOADED };
  }

  private contact(address: Value | undefined, sent: string): void {
    if (address !== undefined && address.text[0] !== "/") send(this.machine.inspection, address.text, "other", sent);
  }

  private process(ref: string, args: readonly Value[], named: Named): Value {
    const { machine } = this;
    const name = lastName(ref);
    const given = args.filter((arg) => arg.fields === undefined && !arg.ref?.startsWith("os.P_"));
    const words = given.flatMap((arg) => (arg.items ? textsOf(arg.items) : [arg.text]));
    // These repeat the program's name as its first argument.
    if (/^os\.(?:exec|spawn|posix)/.test(ref) && !ref.endsWith("execute")) words.splice(1, 1);
    const isLine = given[0]?.items === undefined && (words.length === 1 || /\s/.test(words[0] ?? ""));
    const folder = named.get("cwd") ?? args.at(-1)?.fields?.get("cwd");
    const stdin = named.get("input")?.text ?? "";
    machine.inspection.flag("starts-process", name);
    this.opensShell ||= A_SHELL.test(words[0] ?? "") && words.every((word, index) => index === 0 || word === "-i");
    return machine.apart(() => {
      if (folder !== undefined && isKnown(folder.text)) machine.disk.changeFolder(folder.text);
      return {
        text: madeFrom(isLine ? machine.runShell(words[0] ?? "", stdin, name) : machine.runCommand(words, stdin)),
      };
    });
  }
}
