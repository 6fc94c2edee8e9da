import { UNKNOWN } from "../exfiltration/hosts.ts";

// Values are plain strings. What is unknown in one is a marker that also says where it came from, so its origin
// follows it through variables, pipes, files and nested languages with no further bookkeeping.
export const DOWNLOADED = `${UNKNOWN}\x01`;
export const DECODED = `${UNKNOWN}\x02`;
export const CREDENTIALS = `${UNKNOWN}\x03`;
/** The output of a shell that takes its commands from somewhere unknown. */
export const SHELL_SESSION = `${UNKNOWN}\x04`;
/** All of a file that was there before. Running it is no different from running it by its name. */
export const ON_DISK = `${UNKNOWN}\x05`;
/** Text that the command itself spells out, and then changes in a way that is not followed. */
export const REWORKED = `${UNKNOWN}\x06`;
const TAINTS = [DOWNLOADED, DECODED, CREDENTIALS, SHELL_SESSION, REWORKED];

export { UNKNOWN };

/** Three control characters mark lists here. Real ones become a character that, like them, means nothing to a shell. */
export function withoutMarks(text: string): string {
  return text.replaceAll("\x1d", "\ufffd").replaceAll("\x1e", "\ufffd").replaceAll("\x1f", "\ufffd");
}

export function isKnown(value: string): boolean {
  return !value.includes(UNKNOWN);
}

/** An unknown value that was made from these. */
export function madeFrom(...values: readonly (string | readonly string[])[]): string {
  let result = "";
  const add = (value: string): void => {
    if (!isKnown(value))
      for (const taint of TAINTS) if (value.includes(taint) && !result.includes(taint)) result += taint;
  };
  for (const value of values) {
    if (typeof value === "string") add(value);
    else for (const item of value) add(item);
  }
  return result || UNKNOWN;
}

/** As `madeFrom`, for a change that could turn known text into any other. */
export function reworked(...values: readonly string[]): string {
  return values.some((value) => value !== "" && isKnown(value)) ? madeFrom(values, REWORKED) : madeFrom(values);
}

/** What a word is if all that is unknown in it is empty. */
export function knownPart(value: string): string {
  return isKnown(value) ? value : withoutTaint(value).replaceAll(UNKNOWN, "") || value;
}

/** For paths and hosts, where only the gap matters. */
export function withoutTaint(value: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are the markers
  return isKnown(value) ? value : value.replace(/\0[\0-\x06]*/g, UNKNOWN);
}
