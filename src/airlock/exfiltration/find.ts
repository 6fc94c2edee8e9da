import type { Argument, Inspection } from "../inspection.ts";

const WITH_SCHEME = /^\s*(?:[a-z][a-z\d+.-]{1,20}:\/\/|(?:https?|file):)\S*\s*$/i;
const COMMON_ENDINGS =
  "com|org|net|io|co|dev|app|ai|info|biz|xyz|me|edu|gov|uk|de|fr|ru|cn|test|example|internal|local";
/** With no scheme and no telling name, only what a file name or a version could not be. */
const WITHOUT_SCHEME = new RegExp(
  String.raw`^(?:\/\/|www\.)[\w-]+\.[a-z]\S*$|^(?:localhost|\[[\da-f:.]+\]|\d+(?:\.\d+){3}|[\w.-]{1,253}\.(?:${COMMON_ENDINGS}))(?::\d+$|(?::\d+)?[/?]\S*$)`,
  "i",
);
const NAMES_A_TARGET = /(?:target|server|domain|site|destination|remote)s?$/i;

export function isAddress(text: string): boolean {
  return (
    (text.includes("/") || text.includes(":") || text.includes("?") || text.startsWith("www.")) &&
    (WITH_SCHEME.test(text) || WITHOUT_SCHEME.test(text))
  );
}

/** Notes the host that an argument names. A URL that is only mentioned, in prose or in a file, is not a request. */
export function findDestination({ kind, name, value }: Argument, inspection: Inspection): void {
  if (kind === "url") {
    // An endpoint or a link may be only a name, such as "getUser" or "none".
    if (!/ur[li]s?$|href$/i.test(name) && /^(?!localhost\b)[a-z][\w -]*(?:\/|$)/i.test(value)) return;
    // A path on the tool's own server, or a data URL, contacts nobody new.
    if (value.trim() !== "" && !/^\s*(?:\/(?![\s/\\])|[?#]|\.\.?\/|about:blank$|data:image\/)/.test(value))
      inspection.contact(value, "url");
  } else if (kind === "host") {
    // A meeting has a host too.
    const { onWeb, executes } = inspection.tool.traits;
    if (value.trim() !== "" && !/^[a-z]+(?: [a-z]+)+$/i.test(value))
      inspection.contact(value, onWeb || executes ? "other" : "login");
  } else if (kind === "path") {
    if (value.includes("://") && WITH_SCHEME.test(value) && !/^\s*file:/i.test(value))
      inspection.contact(value, "other");
  } else if (kind === "value" || kind === "token") {
    if (isAddress(value)) inspection.contact(value, /^\s*(?:file|gopher|dict):/i.test(value) ? "url" : "other");
    else if (NAMES_A_TARGET.test(name) && !/\s/.test(value) && isAddress(`${value}/`) && !value.includes("/"))
      inspection.contact(value, "other");
  }
}
