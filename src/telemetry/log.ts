import type { Writable } from "node:stream";
import { type GuardEvent, type Observer, outcomeOf } from "../core/observer.ts";

/** A reader that falls this far behind loses lines, and not the process its memory. */
const MAX_UNWRITTEN_BYTES = 4 * 1024 * 1024;

/** What the operator reads while the process runs. The audit log is the record. */
export interface Log extends Observer {
  info(message: string): void;
  warn(message: string): void;
}

/** One object a line: each notice, and each event but those in which work simply passed, unless `everything`. */
export function jsonLog(output: Writable, everything: boolean): Log {
  const write = (level: string, time: number, message: string, fields?: object) => {
    if (output.writableLength > MAX_UNWRITTEN_BYTES) return;
    output.write(`${JSON.stringify({ level, message, ...fields, time: new Date(time).toISOString() })}\n`);
  };
  return {
    info: (message) => write("info", Date.now(), message),
    warn: (message) => write("warn", Date.now(), message),
    record(event) {
      const outcome = outcomeOf(event);
      const isNotable = outcome !== "allow" || event.approval !== undefined || event.consent === "used";
      if (isNotable || everything) write(isNotable ? "info" : "debug", event.time, `${event.type} ${outcome}`, event);
    },
  };
}

/** Notices, and of the events only what leaves no trace in a reply: consent, and what shadow mode let through. */
export function textLog(say: (message: string) => void): Log {
  return {
    info: say,
    warn: say,
    record({ consent, route = "a model", wouldBe, reasons = [], type }: GuardEvent) {
      if (consent === "used")
        say(`with the caller's consent, a confidential request for ${route} went to a Frontier model`);
      if (wouldBe === undefined) return;
      if (type === "call")
        say(`${reasons[0]!.layer} would have answered "${wouldBe}" to a tool call. ${reasons[0]!.message}`);
      else for (const { rule } of reasons) say(`"${rule}" would have blocked a request or its reply`);
    },
  };
}
