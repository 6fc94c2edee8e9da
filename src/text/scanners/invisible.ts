import type { ScannerDirection } from "../../core/scanning.ts";
import type { StageLog } from "./report.ts";
import type { Stage, StageScanner } from "./scanner.ts";

const ID = "invisible";
const RISK = 0.5;

const asTags = (text: string): string =>
  text.replace(/./gs, (char) => String.fromCodePoint(0xe0000 + char.charCodeAt(0)));
/** The only emoji that are spelled with tag characters. Any other "flag" can carry a hidden message. */
const FLAGS = ["gbeng", "gbsct", "gbwls"].map((region) => `\u{1f3f4}${asTags(`${region}\x7f`)}`);
const FLAG_OR_HIDDEN = new RegExp(
  `${FLAGS.join("|")}|([\\u{e0000}-\\u{e007f}]+)|([\\u202a-\\u202e\\u2066-\\u2069]+)`,
  "gu",
);
const MAY_MATTER = /[\u202a-\u202e\u2066-\u2069\udb40]|\udff4/;

/** Removes tag characters and bidi controls, which hide text from people but not from models. */
export function invisibleScanner(options: { action: "remove" | "block"; direction: ScannerDirection }): StageScanner {
  return {
    id: ID,
    direction: options.direction,
    open: (_, log) => new InvisibleStage(log, options.action === "block"),
  };
}

class InvisibleStage implements Stage {
  private readonly log: StageLog;
  private readonly blocks: boolean;
  /** What may be the start of a flag. */
  private held = "";
  private offset = 0;
  /** Reported when it ends, since it may go on in the next chunk. */
  private run: { type: string; start: number; end: number } | undefined;

  constructor(log: StageLog, blocks: boolean) {
    this.log = log;
    this.blocks = blocks;
  }

  push(chunk: string): string {
    if (this.held === "" && !MAY_MATTER.test(chunk)) {
      this.offset += chunk.length;
      return chunk;
    }
    const text = this.held + chunk;
    const flag = text.lastIndexOf("\u{1f3f4}");
    this.held = flag >= 0 && FLAGS.some((whole) => whole.startsWith(text.slice(flag))) ? text.slice(flag) : "";
    return this.clean(text.slice(0, text.length - this.held.length));
  }

  end(chunk: string): string {
    const text = this.push(chunk) + (this.held === "" ? "" : this.clean(this.held));
    this.reportRun();
    return text;
  }

  private clean(text: string): string {
    const cleaned = text.replace(
      FLAG_OR_HIDDEN,
      (match, tags: string | undefined, bidi: string | undefined, index: number) => {
        if (tags === undefined && bidi === undefined) return match;
        const type = tags === undefined ? "BIDI_CONTROL" : "TAG_CHARACTERS";
        const start = this.offset + index;
        if (this.run?.end !== start || this.run.type !== type) this.reportRun();
        this.run = { type, start: this.run?.start ?? start, end: start + match.length };
        this.log.replaced(start, start + match.length, 0);
        if (this.blocks) this.log.block(ID, `it found ${type}`);
        return "";
      },
    );
    this.offset += text.length;
    return cleaned;
  }

  private reportRun(): void {
    if (this.run !== undefined) this.log.found(ID, { kind: "invisible", ...this.run }, RISK).redacted++;
    this.run = undefined;
  }
}
