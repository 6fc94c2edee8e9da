import type { ToolCall } from "../core/decision.ts";
import type { Finding, Role } from "../core/finding.ts";

/** One text that the model was given, as it came. */
export interface Source {
  readonly role: Exclude<Role, "assistant">;
  /** The call that it is the result of. */
  readonly call?: Pick<ToolCall, "tool" | "input"> | undefined;
  readonly trusted: boolean;
  /** A service's short answer to an action, such as "Sign in first". Third parties seldom write those. */
  readonly isReceipt: boolean;
  /** How many times the user had spoken by then. */
  readonly turn: number;
  text: string;
  readonly findings: readonly Finding[];
}

export interface SavedProvenance {
  readonly sources: readonly Source[];
  readonly forgot: boolean;
  readonly turn: number;
  readonly activeAt: number;
}

export const MAX_REMEMBERED = 8_000_000;
const MAX_SAVED = 32_768;
const COST_OF_A_SOURCE = 256;
const PASSAGE_MARGIN = 200;

export const isInjection = ({ kind }: Finding): boolean => kind === "injection";

/** What a run has read. Texts are only kept, and searched when a call needs it, so that reading costs nothing. */
export class Provenance {
  sources: Source[] = [];
  turn = 0;
  /** Some untrusted text is gone, so a value that is not found may have come from it. */
  forgot = false;
  hasUntrusted = false;
  hasUser = false;
  activeAt = 0;
  /** About how many characters it holds. */
  size = 0;

  add({ role, call, trusted, isReceipt, text, findings }: Omit<Source, "turn">): Source {
    if (role === "user") this.turn++;
    this.hasUser ||= role === "user";
    const added = { role, call, trusted, isReceipt, text, findings, turn: this.turn };
    this.sources.push(added);
    this.hasUntrusted ||= !trusted;
    this.grow(text.length + COST_OF_A_SOURCE);
    return added;
  }

  /** For a text that comes in chunks. */
  append(source: Source, chunk: string): void {
    if (source.text.length >= MAX_REMEMBERED / 2) this.forgot = true;
    else source.text += chunk;
    this.grow(chunk.length);
  }

  export(): SavedProvenance {
    const { sources, forgot } = keepWithin(this.sources, MAX_SAVED);
    return {
      sources: sources.map((source) => ({ ...source, call: source.call && briefly(source.call) })),
      forgot: forgot || this.forgot,
      turn: this.turn,
      activeAt: this.activeAt,
    };
  }

  import({ sources, forgot, turn, activeAt }: SavedProvenance): void {
    for (const source of sources) {
      this.turn = source.turn - Number(source.role === "user");
      this.add(source);
    }
    Object.assign(this, { turn, activeAt });
    this.forgot ||= forgot;
    // What was forgotten was untrusted, and may have been all that was.
    this.hasUntrusted ||= forgot;
  }

  clear(): void {
    this.sources = [];
    this.size = 0;
  }

  private grow(characters: number): void {
    this.size += characters;
    if (this.size <= MAX_REMEMBERED) return;
    const { sources, forgot, size } = keepWithin(this.sources, MAX_REMEMBERED / 2);
    this.sources = sources;
    this.size = size;
    this.forgot ||= forgot;
  }
}

/** Keeps excerpts and the user's words first, and then the newest of the rest. */
function keepWithin(all: readonly Source[], limit: number): { sources: Source[]; size: number; forgot: boolean } {
  const kept = new Map<Source, Source>();
  let size = 0;
  const keep = (source: Source, part: Source): void => {
    const cost = part.text.length - (kept.get(source)?.text.length ?? -COST_OF_A_SOURCE);
    if (size + cost > limit) return;
    size += cost;
    kept.set(source, part);
  };
  const newestFirst = all.toReversed();
  for (const source of newestFirst)
    if (source.findings.some(isWorthKeeping)) keep(source, excerptOf(source, limit / 4));
  for (const source of newestFirst) if (source.role === "user") keep(source, source);
  for (const source of newestFirst) keep(source, source);
  const forgot = all.some((source) => !source.trusted && kept.get(source) !== source);
  return { sources: all.flatMap((source) => kept.get(source) ?? []), size, forgot };
}

/** The flagged passages, and the secrets, which need their source to find their way home. */
function excerptOf(source: Source, limit: number): Source {
  const findings: Finding[] = [];
  let text = "";
  for (const finding of source.findings.filter(isWorthKeeping)) {
    const margin = isInjection(finding) ? PASSAGE_MARGIN : 0;
    const lineStart = source.text.lastIndexOf("\n", finding.start) + 1;
    const from = Math.max(margin === 0 ? lineStart : 0, finding.start - PASSAGE_MARGIN);
    const piece = source.text.slice(from, Math.min(finding.end + margin, from + limit - text.length));
    if (piece === "") break;
    findings.push({ ...finding, start: finding.start - from + text.length, end: finding.end - from + text.length });
    text += `${piece}\n`;
  }
  return { ...source, text, findings };
}

const isWorthKeeping = (finding: Finding): boolean => isInjection(finding) || finding.kind === "secret";

/** Large arguments, such as a file's content, say nothing about where a result came from. */
function briefly({ tool, input }: NonNullable<Source["call"]>): Source["call"] {
  const brief = JSON.stringify(input ?? {}, (_, value) =>
    typeof value === "bigint" || (typeof value === "string" && value.length > 1024) ? "" : value,
  );
  return { tool, input: brief.length > 4096 ? {} : JSON.parse(brief) };
}
