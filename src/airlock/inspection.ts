import type { Layer } from "../core/decision.ts";
import type { ArgumentKind } from "./arguments/kinds.ts";
import type { Leaf } from "./arguments/walk.ts";
import { Chores } from "./chores.ts";
import { type Address, readAddress } from "./exfiltration/hosts.ts";
import type { Workspace } from "./rce/workspace.ts";
import type { RuleId } from "./rules/index.ts";
import { type Hit, isDenial, type RuleBook } from "./rules/rule-book.ts";
import type { ToolProfile } from "./tools/profile.ts";
import { WorkLimits } from "./work-limits.ts";

export interface Argument extends Leaf {
  readonly kind: ArgumentKind;
}

/**
 * `url`: an argument that should be a web address. `login`: a host for ssh and its like, where a name with no
 * dot is an alias of the user's. `other`: any other way to name a host.
 */
export type DestinationForm = "url" | "login" | "other";

export interface Destination extends Address {
  readonly written: string;
  readonly form: DestinationForm;
  /** What goes there, if that is only a part of the call. */
  readonly sent: string | undefined;
  /** A command or code sends it a body or a file, and does not only ask for one. */
  readonly uploads: boolean;
}

export interface FileUse {
  /** Resolved. */
  readonly path: string;
  readonly writes: boolean;
  /** What a command writes there, as far as it is known. */
  readonly content?: string;
}

const NAMES_A_REMOTE_PLACE =
  /^(?:owner|repo|repository|bucket|container|site|(?:project|file|folder|drive|parent|block)_?id)$/i;
const NAMES_A_HEADER = /^(?:(?:proxy-)?authorization|cookie|x-[\w-]+)$/i;

/** One call under inspection: what it would do, and the rules that this sets off. */
export class Inspection {
  readonly tool: ToolProfile;
  readonly rules: RuleBook;
  readonly workspace: Workspace;
  readonly hits: Hit[] = [];
  readonly arguments: Argument[] = [];
  readonly destinations: Destination[] = [];
  readonly files: FileUse[] = [];
  /** Keys that may be data. */
  readonly keys: string[] = [];
  hasSideEffects: boolean;
  readonly limits = new WorkLimits();
  readonly chores = new Chores();

  constructor(tool: ToolProfile, rules: RuleBook, workspace: Workspace) {
    this.tool = tool;
    this.hasSideEffects = tool.hasSideEffects;
    this.rules = rules;
    this.workspace = workspace;
  }

  get denied(): boolean {
    return this.hits.length > 0 && this.hits.some(isDenial);
  }

  /** It works on this machine's files, and not on those of a repository or a bucket somewhere. */
  get isOnLocalFiles(): boolean {
    return this.tool.traits.onLocalFiles && !this.arguments.some(({ name }) => NAMES_A_REMOTE_PLACE.test(name));
  }

  /** It runs a command, code or SQL, so where its data goes is known from that. */
  get runsCode(): boolean {
    return (
      this.tool.traits.executes &&
      this.arguments.some(({ kind }) => kind === "shell" || kind === "code" || kind === "sql")
    );
  }

  /** Makes a layer's denials hold although it only watches. */
  enforce(layer: Layer): void {
    for (const [index, hit] of this.hits.entries()) {
      if (hit.layer === layer && hit.action === "deny") this.hits[index] = { ...hit, enforced: true };
    }
  }

  flag(rule: RuleId, detail?: string): void {
    this.rules.report(this.hits, rule, detail);
  }

  contact(written: string, form: DestinationForm, sent?: string, uploads = false): void {
    this.limits.spendOnPlace(written);
    const { scheme, host } = readAddress(written);
    this.destinations.push({ scheme, host, written, form, sent, uploads });
  }

  /** All that a tool could pass on. Only a header keeps its name, since a login's `password` is meant to hold one. */
  sentText(): string {
    let text = this.keys.join("\n");
    for (const { name, value } of this.arguments)
      text += NAMES_A_HEADER.test(name) ? `\n${name}: ${value}` : `\n${value}`;
    return text;
  }
}
