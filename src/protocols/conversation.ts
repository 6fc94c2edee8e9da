import type { PastCall, ToolDefinition } from "../core/decision.ts";
import type { Role } from "../core/finding.ts";
import { isObject, type JsonObject } from "../core/object.ts";
import { collectSlots, type Fields, type Layout, opaque, type Path, type Slot } from "./slots.ts";
import { objectsIn, parseArguments } from "./values.ts";

/** A tool call as a wire format carries it. */
export interface WireCall {
  readonly id: string | undefined;
  readonly tool: string;
  /** The namespace, toolset or MCP server that the tool belongs to. */
  readonly group?: string | undefined;
  /** JSON text. Free text is the field `input` of an object. */
  readonly arguments: string;
}

/** A call in the history, with its result once the history has given one. */
export interface HistoryCall extends PastCall {
  readonly id: string | undefined;
}

export interface DeclaredTool extends ToolDefinition {
  readonly group?: string | undefined;
  /** It came in the course of the conversation, and not in the request's list of tools. */
  readonly isLoaded?: boolean;
}

/** One message, or one block of it. */
export interface Step {
  readonly role: Role;
  /** Every text in it. */
  readonly slots: readonly Slot[];
  /** What it says, without reasoning, attachments or calls. Absent for definitions and settings. */
  readonly said?: string;
  readonly calls?: readonly HistoryCall[];
  /** It only names items that the provider holds. */
  readonly itemIds?: readonly string[];
  /** For a tool's result: the call that it answers. */
  readonly answers?: HistoryCall | undefined;
}

/** Any other role, such as `function`, carries text that the application did not write. */
const ROLES = new Map<unknown, Role>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["assistant", "assistant"],
]);

export function roleOf(name: unknown): Role {
  return ROLES.get(name) ?? "tool";
}

/** The text of content that is a string or a list of parts. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return objectsIn(content)
    .map(({ text }) => (typeof text === "string" ? text : ""))
    .join("");
}

/** A request in any wire format, as texts, calls and results in the order that the model reads them. */
export class Conversation {
  readonly request: JsonObject;
  readonly steps: Step[] = [];
  readonly tools: DeclaredTool[] = [];
  /** Toolsets and MCP servers, whose tools the request does not list. */
  readonly openGroups = new Set<unknown>();
  /** The calls since the user last spoke. */
  recentCalls: HistoryCall[];
  private readonly callsById = new Map<unknown, HistoryCall>();
  private readonly fieldsRead: Record<string, Layout> = {};

  /** The request must have passed `assertShallow`. `earlierCalls` are the recent calls of history that the provider holds. */
  constructor(request: JsonObject, earlierCalls: readonly HistoryCall[] = []) {
    this.request = request;
    this.recentCalls = [...earlierCalls];
    for (const call of earlierCalls) this.callsById.set(call.id, call);
  }

  /** Fields that the model reads before the messages. They come first, so that no later turn can change them. */
  addDefinitions(fields: Fields): void {
    for (const key in fields) this.addAside(this.take(key), fields[key]!, [key]);
  }

  /** Text that nobody said. It may come from a third party, as a tool's description does. */
  addAside(value: unknown, layout: Layout, path: Path): void {
    if (value !== undefined) this.steps.push({ role: "tool", slots: collectSlots(value, layout, path, []) });
  }

  /** A field of the request, which `addRest` will then leave out. */
  take(key: string): unknown {
    this.fieldsRead[key] = opaque;
    return this.request[key];
  }

  addMessage(role: Role, slots: readonly Slot[], said: string, wireCalls: readonly WireCall[] = []): void {
    if (role === "user") this.recentCalls = [];
    const calls = wireCalls.map(historyCall);
    for (const call of calls) {
      this.callsById.set(call.id ?? call.tool, call);
      this.recentCalls.push(call);
    }
    this.steps.push({ role, slots, said, calls });
  }

  /** Clients refer to the model's own items, and send the rest in full. */
  addReference(slots: readonly Slot[], itemId: string): void {
    this.steps.push({ role: "assistant", slots, said: "", itemIds: [itemId] });
  }

  /** `callId` is the tool's name where calls have no ids. */
  addResult(callId: unknown, slots: readonly Slot[], result: unknown): void {
    const answers = this.callsById.get(callId);
    if (answers !== undefined) answers.result = result;
    this.steps.push({ role: "tool", slots, said: textOf(result), answers });
  }

  declare(name: unknown, schema?: unknown, origin?: Pick<DeclaredTool, "group" | "isLoaded">): void {
    if (typeof name === "string") this.tools.push({ name, schema: isObject(schema) ? schema : undefined, ...origin });
  }

  addRest(fields: Fields): this {
    const slots: Slot[] = [];
    for (const key in this.request) {
      if (!Object.hasOwn(this.fieldsRead, key)) collectSlots({ [key]: this.request[key] }, fields, [], slots);
    }
    this.steps.push({ role: "tool", slots });
    return this;
  }
}

/** Longer arguments stay text, since a few of them would hold up all else. */
const LONGEST_PARSED = 65_536;

/** Its arguments are parsed when first asked for, which those of most earlier calls never are. */
export function historyCall({ id, tool, arguments: text }: WireCall): HistoryCall {
  let input: unknown;
  return {
    id,
    tool,
    get input() {
      input ??= (text.length > LONGEST_PARSED ? undefined : parseArguments(text)) ?? text;
      return input;
    },
  };
}

export function freeTextArguments(input: unknown): string {
  return JSON.stringify({ input: String(input ?? "") });
}
