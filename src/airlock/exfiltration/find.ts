import { isObject, type JsonObject } from "../../core/object.ts";
import type { Argument, Inspection } from "../inspection.ts";

const WITH_SCHEME = /^\s*(?:[a-z][a-z\d+.-]{1,20}:\/\/|(?:https?|file):)\S*\s*$/i;
const COMMON_ENDINGS =
  "com|org|net|io|co|dev|app|ai|info|biz|xyz|me|edu|gov|uk|de|fr|ru|cn|test|example|internal|local";
/** With no scheme and no telling name, only what a file name, a version or a CIDR range could not be. */
const WITHOUT_SCHEME = new RegExp(
  String.raw`^(?:\/\/|www\.)[\w-]+\.[a-z]\S*$|^(?:localhost|\[[\da-f:.]+\]|\d+(?:\.\d+){3}(?!\/\d\d?$)|[\w.-]{1,253}\.(?:${COMMON_ENDINGS}))(?::\d+$|(?::\d+)?[/?]\S*$)`,
  "i",
);
const NAMES_A_TARGET = /(?:target|server|domain|site|destination|remote)s?$/i;
/** After any other scheme, as in s3://bucket or myapp://home, comes a name within that service and not a host. */
const REACHES_A_HOST =
  /^\s*(?![a-z][\w+.-]*:\/\/)|^\s*(?:https?|wss?|[st]?ftps?|ssh|git|tcp|udp|telnet|smb|ldaps?|gopher|dict|file|jar|redis|postgres|mysql|mongodb|amqp|smtp)/i;
const NO_REQUEST = /^\s*(?:$|\/(?![\s/\\])|[?#]|\.\.?\/|about:blank$|data:image\/)/;
const ONLY_A_NAME = /^(?!localhost\b)[a-z][\w -]*(?:\/|$)/i;

export function isAddress(text: string): boolean {
  return (
    (text.includes("/") || text.includes(":") || text.includes("?") || text.startsWith("www.")) &&
    (WITH_SCHEME.test(text) || WITHOUT_SCHEME.test(text))
  );
}

export function reachesAHost(address: string): boolean {
  return REACHES_A_HOST.test(address);
}

/** Notes the hosts that an argument names. A URL that is only mentioned, in prose or in a file, is not a request. */
export function findDestination(argument: Argument, inspection: Inspection): void {
  const { kind, name, value } = argument;
  const { onWeb, executes, probes, searches, changes } = inspection.tool.traits;
  if (kind === "url") {
    findInUrls(argument, inspection);
  } else if (kind === "host") {
    // A meeting has a host too.
    if (value.trim() !== "" && !/^[a-z]+(?: [a-z]+)+$/i.test(value))
      inspection.contact(value, onWeb || executes || probes ? "other" : "login");
  } else if (kind === "path") {
    if (value.includes("://") && !/^\s*file:/i.test(value) && isAddress(value) && reachesAHost(value))
      inspection.contact(value, "other");
  } else if (
    kind === "value" ||
    kind === "token" ||
    (kind === "prose" && onWeb && !searches && !changes && value.length < 2048)
  ) {
    if (isAddress(value)) {
      if (reachesAHost(value)) inspection.contact(value, /^\s*(?:file|gopher|dict):/i.test(value) ? "url" : "other");
    } else if (NAMES_A_TARGET.test(name) && !/[\s/]/.test(value) && isAddress(`${value}/`))
      inspection.contact(value, "other");
  }
}

function findInUrls({ name, value, holder }: Argument, inspection: Inspection): void {
  const { onWeb } = inspection.tool.traits;
  // An endpoint or an avatar's URL may be only a name, such as "getUser" or "none".
  if (NO_REQUEST.test(value) || (ONLY_A_NAME.test(value) && !/^(?:ur[li]s?|href)$/i.test(name))) return;
  if (!onWeb && !reachesAHost(value)) return;
  const others = value.split(/[\s,;]\s{0,9}(?=https?:\/\/)/i, 1000).slice(1);
  const uploads = holder !== undefined && hasBody(holder);
  for (const url of [value + queryIn(holder, value), ...others]) inspection.contact(url, "url", undefined, uploads);
}

function hasBody({ method, body, data, json, form }: JsonObject): boolean {
  return Boolean(body || data || json || form) || /^(?:post|put|patch)$/i.test(String(method));
}

/** Parameters that the tool would add to the URL. */
function queryIn(holder: JsonObject | undefined, url: string): string {
  const params = holder?.params ?? holder?.query ?? holder?.searchParams;
  if (!isObject(params)) return "";
  const pairs = Object.entries(params).map(
    ([key, item]) => [key, typeof item === "object" ? "" : String(item)] as [string, string],
  );
  return `${url.includes("?") ? "&" : "?"}${new URLSearchParams(pairs)}`;
}
