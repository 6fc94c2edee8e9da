import { CLAUDE_CODE } from "./claude-code.ts";
import { CODEX } from "./codex.ts";
import { CURSOR } from "./cursor.ts";
import type { Host } from "./host.ts";

export const HOSTS: ReadonlyMap<string, Host> = new Map([
  ["claude-code", CLAUDE_CODE],
  ["codex", CODEX],
  ["cursor", CURSOR],
]);
