import { findDestination, isAddress } from "../exfiltration/find.ts";
import type { Inspection } from "../inspection.ts";
import { CodeLayer } from "../rce/layer.ts";
import type { CodeSettings } from "../settings.ts";
import type { ArgumentKind } from "./kinds.ts";
import { type Leaf, Uninspectable, Walk } from "./walk.ts";

type SchemaKinds = ReadonlyMap<string, ArgumentKind> | undefined;

const OPENS_JSON = /^\s*(?:\[\s*)*(?:\{\s*"|\[\s*")/;
const MAX_JSON_IN_JSON = 8;
const MAX_STRINGS = 100_000;
const LONGEST_NAME = 128;

/** Says what each argument is, and hands it to the layers that judge that kind. */
export class ArgumentJudge {
  private readonly code: CodeLayer;

  constructor(settings: CodeSettings) {
    this.code = new CodeLayer(settings);
  }

  judge(walk: Walk, schemaKinds: SchemaKinds, inspection: Inspection): void {
    this.list(walk, schemaKinds, inspection, 0);
    for (const argument of inspection.arguments) findDestination(argument, inspection);
    this.code.judge(inspection);
  }

  private list(walk: Walk, schemaKinds: SchemaKinds, inspection: Inspection, depth: number): void {
    if (inspection.arguments.length + inspection.keys.length + walk.leaves.length + walk.oddKeys.length > MAX_STRINGS)
      throw new Uninspectable("too-large", `over ${MAX_STRINGS} strings`);
    for (const key of walk.oddKeys) {
      inspection.keys.push(key);
      if (isAddress(key)) inspection.contact(key, "other");
    }
    for (const leaf of walk.leaves) {
      const kind = kindOf(leaf, schemaKinds, inspection);
      inspection.arguments.push({ kind, name: leaf.name, value: leaf.value, holder: leaf.holder });
      const inner = kind === "content" ? undefined : parsed(leaf.value, inspection);
      if (inner === undefined) continue;
      if (depth < MAX_JSON_IN_JSON) this.list(new Walk(inner), undefined, inspection, depth + 1);
      else inspection.flag("too-deep", `JSON inside over ${MAX_JSON_IN_JSON} strings`);
    }
  }
}

/** The policy decides, then the name, then the schema. A schema may still say that prose is code. */
function kindOf({ name }: Leaf, schemaKinds: SchemaKinds, { tool }: Inspection): ArgumentKind {
  const { kind, stated } = tool.kinds.get(name.length > LONGEST_NAME ? name.slice(-LONGEST_NAME) : name);
  if (stated || schemaKinds === undefined || schemaKinds.size === 0) return kind;
  const isVague = kind === "value" || kind === "token" || kind === "prose" || kind === "content";
  return isVague ? (schemaKinds.get(name) ?? kind) : kind;
}

function parsed(text: string, { limits }: Inspection): unknown {
  const first = text.charCodeAt(0);
  if ((first > 0x20 && first !== 0x7b && first !== 0x5b) || !OPENS_JSON.test(text)) return undefined;
  limits.spend("json", text.length);
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
