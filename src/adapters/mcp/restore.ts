import { stringifyJson } from "../../core/json.ts";
import { isObject, type JsonObject } from "../../core/object.ts";
import { mayHoldPlaceholder } from "../../flow/restore-arguments.ts";
import { collectSlots, guardSlots, type Layout } from "../../protocols/slots.ts";
import { assertShallow } from "../../protocols/values.ts";
import { SAMPLED } from "./layouts.ts";
import type { Session } from "./session.ts";

const MAX_URIS = 10_000;

/** Puts values back in what a client sends, other than a tool's arguments. */
export class Restorer {
  private readonly session: Session;
  /** A masked URI still has to name its resource, to the server that gave it. */
  private readonly uris = new Map<unknown, unknown>();

  constructor(session: Session) {
    this.session = session;
  }

  /** Guarding copies only what it changes, so this visits only that. */
  noteUris(given: unknown, guarded: unknown): void {
    if (given === guarded || typeof given !== "object" || given === null) return;
    for (const [key, value] of Object.entries(given)) {
      const masked = (guarded as JsonObject | undefined)?.[key];
      if (key !== "uri") this.noteUris(value, masked);
      else if (masked !== value && this.uris.size < MAX_URIS) this.uris.set(masked, value);
    }
  }

  async params(method: unknown, params: JsonObject): Promise<JsonObject> {
    const restored = { ...params };
    if (this.uris.has(params.uri)) restored.uri = this.uris.get(params.uri);
    if (method === "prompts/get") restored.arguments = await this.restore(params.arguments, {});
    if (isObject(params.inputResponses)) {
      const entries = Object.entries(params.inputResponses).map(async ([key, each]) => [key, await this.answer(each)]);
      restored.inputResponses = Object.fromEntries(await Promise.all(entries));
    }
    return restored;
  }

  /** A client's answer to a server: its roots, its model's text, or its user's. */
  async answer(result: unknown): Promise<unknown> {
    if (!isObject(result)) return result;
    if (Array.isArray(result.roots)) this.session.useRoots(result.roots);
    return result.role === undefined ? result : this.restore(result, SAMPLED);
  }

  private async restore(value: unknown, layout: Layout): Promise<unknown> {
    if (value === undefined || !mayHoldPlaceholder(stringifyJson(value))) return value;
    assertShallow(value);
    const slots = collectSlots(value, layout, [], []);
    return guardSlots(value, "request", slots, ({ text, format }) => this.session.run.output(text, { format }));
  }
}
