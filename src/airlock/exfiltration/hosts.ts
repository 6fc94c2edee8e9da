import type { RuleId } from "../rules/index.ts";

/** Stands in a command or code for text that is known only at run time. No real argument can hold it. */
export const UNKNOWN = "\0";

export interface Address {
  /** In lower case, without the colon. */
  readonly scheme: string;
  /** As the standard parser has it, without a final dot. Empty if there is none or it cannot be known. */
  readonly host: string;
}

const SCHEME = /^([a-z][a-z\d+.-]*):(?!\d+(?:[/?#]|$))/i;
const NEEDS_NO_SLASHES =
  /^(?:https?|wss?|ftp|file|data|javascript|vbscript|blob|view-source|jar|about|mailto|tel|urn)$/i;

/** Reads a URL, or a host with or without a port and path, as the standard URL parser does. */
export function readAddress(written: string): Address {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the parser drops these before it reads the scheme
  const text = written.replace(/^[\x01- ]+|[\t\n\r]/g, "").trimEnd();
  const scheme = SCHEME.exec(text)?.[1];
  const hasScheme = scheme !== undefined && (NEEDS_NO_SLASHES.test(scheme) || text[scheme.length + 1] === "/");
  const bare = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(text) ? `[${text}]` : text.replace(/^[/\\]{2,}/, "");
  const whole = hasScheme ? text : `http://${bare}`;
  // A port that is not known leaves the host known.
  const url = URL.parse(
    whole.includes(UNKNOWN) ? whole.replace(/:\0(?=[/?#]|$)/, "").replaceAll(UNKNOWN, "%00") : whole,
  );
  // The parser leaves the host of a scheme such as ssh as it was written.
  const host =
    url === null ? "" : /^https?:$/.test(url.protocol) ? url.hostname : URL.parse(`http://${url.hostname}`)?.hostname;
  return { scheme: hasScheme ? scheme.toLowerCase() : "http", host: (host ?? "").replace(/\.$/, "") };
}

export function isIpAddress(host: string): boolean {
  return host.startsWith("[") || /^\d+\.\d+\.\d+\.\d+$/.test(host);
}

const LOOPBACK_IP = /^(?:127\.|0\.0\.0\.0$|\[::1?\]$|\[::ffff:7f[\da-f]{2}:)/;
const METADATA_IP = /^(?:169\.254\.|100\.100\.100\.200$|168\.63\.129\.16$|\[fe80:|\[fd00:ec2:|\[.*:a9fe:[\da-f]+\]$)/;
const LOOPBACK_NAME = /(?:^|\.)localhost(?:\.localdomain)?$|^ip6-(?:localhost|loopback)$|^host\.docker\.internal$/;
const METADATA_NAME = /^(?:metadata|instance-data)(?:\.(?:[\w.-]+\.)?internal|\.goog|\.tencentyun\.com)?$/;
const INTERNAL_NAME = /\.(?:local|internal|intranet|lan|corp|home|home\.arpa|private|svc|localdomain)$/;
/** Public names that resolve to whatever address is written in them, or to loopback. */
const MIRROR_NAME = /(?:^|\.)(?:nip\.io|sslip\.io|xip\.io|localtest\.me|lvh\.me|1u\.ms|traefik\.me)$/;

/** The rule for a host that is not a public name. */
export function hostRule(host: string): RuleId | undefined {
  if (isIpAddress(host))
    return LOOPBACK_IP.test(host) ? "loopback" : METADATA_IP.test(host) ? "metadata-service" : "raw-ip";
  if (LOOPBACK_NAME.test(host)) return "loopback";
  if (METADATA_NAME.test(host)) return "metadata-service";
  return !host.includes(".") || INTERNAL_NAME.test(host) || MIRROR_NAME.test(host) ? "internal-host" : undefined;
}

/** For messages. Subdomains are left out, since data can be smuggled in them. */
export function shortHost(host: string): string | undefined {
  return isIpAddress(host)
    ? undefined
    : /(?<![^.])[^.]{1,40}(?:\.[^.]{1,3}(?=\...$))?(?:\.[^.]{1,24})?$/.exec(host)?.[0];
}
