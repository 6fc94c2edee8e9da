import type { Role } from "../../core/finding.ts";
import type { ScoredSpan } from "../../core/plugins.ts";
import { JsonPosition } from "./json-position.ts";
import type { StageLog } from "./report.ts";
import type { PassContext } from "./scanner.ts";

export type InjectionAction = "off" | "flag" | "remove" | "block";

export interface InjectionActions {
  /** For the user's text and for tool results. */
  readonly action: InjectionAction;
  readonly roles: Readonly<Partial<Record<Role, InjectionAction>>>;
}

const REMOVED_MARKER = "[removed: suspected prompt injection]";

/** The application writes the system's text, and the assistant's was judged when it was output. */
export function actionFor({ action, roles }: InjectionActions, role: Role): InjectionAction {
  return roles[role] ?? (role === "user" || role === "tool" ? action : "off");
}

/** Does what the policy says with the passages that a detector finds. */
export class PassageHandler {
  private readonly id: string;
  private readonly action: InjectionAction;
  private readonly log: StageLog;
  private readonly json: JsonPosition | undefined;
  /** The text from the offset `position` on, unless it is let through unchanged. */
  private held = "";
  private position = 0;

  constructor(id: string, action: InjectionAction, { json }: PassContext, log: StageLog) {
    this.id = id;
    this.action = action;
    this.log = log;
    this.json = json && action === "remove" ? new JsonPosition() : undefined;
  }

  /** Takes the next chunk and passages, and returns what can go, given that none is to start before `settled`. */
  handle(chunk: string, passages: readonly ScoredSpan[], settled: number): string {
    const { id, action, log } = this;
    for (const { start, end, type, risk } of passages) {
      log.found(id, { kind: "injection", type, start, end }, risk);
      if (action === "block") log.block(id, `it found ${type}`);
    }
    if (action === "flag") return chunk;
    this.held += chunk;
    let released = "";
    if (action === "remove") for (const passage of passages) released += this.remove(passage);
    return released + this.take(settled);
  }

  private remove({ start, end }: ScoredSpan): string {
    let text = this.take(start);
    const passage = this.held.slice(0, end - start);
    let kept = start;
    for (const piece of this.json?.valuesIn(passage, start) ?? [{ start, end, isNumber: false }]) {
      // What stands between the strings of a JSON text is its structure.
      if (piece.isNumber || (this.json && !/\p{L}/u.test(passage.slice(piece.start - start, piece.end - start))))
        continue;
      text += passage.slice(kept - start, piece.start - start) + REMOVED_MARKER;
      this.log.replaced(piece.start, piece.end, REMOVED_MARKER.length);
      kept = piece.end;
    }
    this.log.report(this.id).redacted++;
    this.held = this.held.slice(passage.length);
    this.position = end;
    return text + passage.slice(kept - start);
  }

  private take(until: number): string {
    let length = until - this.position;
    if (length <= 0) return "";
    if (length < this.held.length && (this.held.codePointAt(length - 1) ?? 0) > 0xffff) length--;
    const text = this.held.slice(0, length);
    this.held = this.held.slice(length);
    this.position += length;
    this.json?.advance(text);
    return text;
  }
}
