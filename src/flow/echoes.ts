import type { Walk } from "../airlock/arguments/walk.ts";
import type { Hit } from "../airlock/rules/rule-book.ts";
import type { Restored } from "./restore-arguments.ts";

const namesAHost = ({ id, layer }: Hit): boolean =>
  layer === "flow" || id === "internal-host" || id === "unlisted-domain";

/**
 * A host is shown in lower case and cut short, so one that was made of a restored value could not be concealed.
 * A refusal therefore names only what the model wrote itself, and whole values.
 */
export function dropEchoes(hits: Hit[], restored: readonly Restored[], { leaves, oddKeys }: Walk): void {
  for (const [index, hit] of hits.entries()) {
    if (hit.detail === undefined || restored.length === 0 || !namesAHost(hit)) continue;
    const written = [...leaves.map(({ value }) => value), ...oddKeys].join("\n").toLowerCase();
    let pieces = [hit.detail];
    for (const { entry } of restored) pieces = pieces.flatMap((piece) => piece.split(entry.value));
    if (!pieces.every((piece) => written.includes(piece.toLowerCase()))) hits[index] = { ...hit, detail: undefined };
  }
}
