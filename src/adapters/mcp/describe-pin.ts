import { canonicalJson } from "../../core/canonical-json.ts";
import { isObject } from "../../core/object.ts";
import { printable } from "../printable.ts";
import type { Pin } from "./pins.ts";

export function whyHeld({ pinned }: Pin): string {
  return pinned ? "its definition has changed since it was pinned" : "its definition reads like a prompt injection";
}

/** One line for each value that went or came. It is fit for a person, and not for the model. */
export function differenceOf({ pinned, held }: Pin): string {
  return changes(pinned?.definition ?? {}, held!.definition, "")
    .map(printable)
    .join("\n");
}

function changes(before: unknown, after: unknown, path: string): string[] {
  if (isObject(before) && isObject(after)) {
    const keys = Object.keys({ ...before, ...after });
    const step = (key: string) => JSON.stringify(key).slice(1, -1);
    return keys.flatMap((key) => changes(before[key], after[key], path === "" ? step(key) : `${path}.${step(key)}`));
  }
  const [old, current] = [before, after].map(canonicalJson);
  if (old === current) return [];
  return [old && `- ${path}: ${old}`, current && `+ ${path}: ${current}`].filter((line) => line !== undefined);
}
