import type { JsonObject } from "../../core/object.ts";
import type { Run } from "../../guard/run.ts";
import { OpenChoices } from "./open-choices.ts";
import { assertChoices, contentFormat, ENVELOPE, guardOutput } from "./reply.ts";

/** If `chunks` throws or brings an error, nothing that is held is released. */
export async function* guardStream(
  run: Run,
  chunks: AsyncIterable<object>,
  request: object,
): AsyncGenerator<JsonObject> {
  const reply = new OpenChoices(run, contentFormat(request));
  const wanted = Number((request as JsonObject).n ?? 1);
  let last: JsonObject = {};
  for await (const received of chunks as AsyncIterable<JsonObject>) {
    const hasNewFields = Object.keys(received).some((key) => !(key in ENVELOPE) && key !== "created");
    const chunk = hasNewFields ? await guardOutput(run, received, ENVELOPE) : received;
    const choices = chunk.choices ?? [];
    if (chunk.error) {
      yield { error: chunk.error };
      return;
    }
    assertChoices(choices, "A chunk");
    const released: JsonObject[] = [];
    for (const choice of choices) await reply.push(choice, released);
    if (choices.length > 0) last = chunk;
    if (released.length === 0) yield choices.length === 0 ? chunk : { ...chunk, choices: [] };
    for (const [index, choice] of released.entries()) yield chunkFor(chunk, choice, index === released.length - 1);
    if (reply.blocked.size >= wanted) return;
  }
  for (const choice of await reply.endAll()) yield chunkFor(last, choice, false);
}

/** One chunk can become several, and its usage must be counted once. */
function chunkFor(template: JsonObject, choice: JsonObject, keepsUsage: boolean): JsonObject {
  return template.usage && !keepsUsage
    ? { ...template, choices: [choice], usage: null }
    : { ...template, choices: [choice] };
}
