import { posix } from "node:path";
import type { Airlock } from "../airlock/airlock.ts";
import { Walk } from "../airlock/arguments/walk.ts";
import { shortHost } from "../airlock/exfiltration/hosts.ts";
import type { Inspection } from "../airlock/inspection.ts";
import { matchesAny, valuesFor } from "../airlock/tools/glob.ts";
import { meantValue } from "../text/vault/restorer.ts";
import type { Vault } from "../text/vault/vault.ts";
import type { Source } from "./provenance.ts";
import type { Restored, RestoredArguments } from "./restore-arguments.ts";

export interface ValueContext {
  readonly airlock: Airlock;
  readonly vault: Vault;
  readonly sources: readonly Source[];
  readonly trusts: (host: string) => boolean;
}

const CREDENTIAL_FIELD =
  /pass(?:word|wd|phrase|code)$|pwd$|token$|secret$|(?:api|access|secret|private|licen[sc]e)[_-]?key$|credentials?$|^(?:pass|auth(?:orization)?|otp|pin)$/i;
const CODE_FIELD = /(?:otp|code|pin)$/i;
const SAYS_ONE_TIME =
  /one.?time|single.?use|temporary|\botp\b|\b[2m]fa\b|two.?(?:factor|step)|verif|expires in|valid for|\byour (?:\w+ )?(?:pass)?code/i;
const CODE_SURROUNDINGS = 60;

/** A message calls it one. A card's PIN or a numeric password looks the same, and lasts. */
function isOneTimeCode(value: string, { text }: Source): boolean {
  if (!/^\d{4,8}$/.test(value)) return false;
  const at = text.indexOf(value);
  const around = text.slice(Math.max(at - CODE_SURROUNDINGS, 0), at + CODE_SURROUNDINGS);
  return around.split("\n").some((line) => line.includes(value) && SAYS_ONE_TIME.test(line));
}

/** Says whether the values that were put back in a call may go where it would take them. */
export class ValueRules {
  private readonly inspection: Inspection;
  private readonly context: ValueContext;
  private readonly examined = new Map<Source, Inspection | undefined>();

  constructor(inspection: Inspection, context: ValueContext) {
    this.inspection = inspection;
    this.context = context;
  }

  judge({ restored, unknown }: RestoredArguments): void {
    const { inspection } = this;
    const judged = new Set<string>();
    if (![...unknown].every((each) => this.wasInThatFile(each))) inspection.flag("unknown-placeholder");
    for (const each of restored) {
      const key = `${each.entry.placeholder} ${each.name} ${each.link}`;
      if (judged.has(key) || inspection.denied) continue;
      judged.add(key);
      if (each.entry.restorable) this.judgePersonalData(each);
      else if (!this.isGoingHome(each)) inspection.flag("secret-leaving-home");
    }
  }

  /** The file really holds that text, or a guard in front of this one masked it and will put the value back. */
  private wasInThatFile(placeholder: string): boolean {
    return this.context.sources.some(
      (source) =>
        source.call !== undefined && source.text.includes(placeholder) && this.returnsToFile(placeholder, source),
    );
  }

  private judgePersonalData(restored: Restored): void {
    const { link, linkIsKnown, entry } = restored;
    const { vault, trusts } = this.context;
    if (this.followsOwnLink(restored)) return;
    const stranger = this.inspection.destinations.find(
      ({ host, scheme }) => !trusts(host) && host !== entry.value && !/^(?:mailto|tel)$/.test(scheme),
    );
    if (stranger !== undefined) this.inspection.flag("value-to-untrusted-host", shortHost(stranger.host));
    if (link === undefined || linkIsKnown || vault.links.hasTrustedHost(link)) return;
    // A link that the call itself opens has just been judged as a destination.
    const opened = link.replaceAll(entry.placeholder, () => entry.value);
    if (this.inspection.destinations.some(({ written }) => written.includes(opened))) return;
    // A link in a message or a file sends the value on when somebody opens it.
    const host = URL.parse(link)?.hostname;
    if (host === undefined || !trusts(host) || link.includes("\\"))
      this.inspection.flag("value-to-untrusted-host", host && shortHost(host));
  }

  /** The call opens a link that the run was given, and goes nowhere else. */
  private followsOwnLink({ link, linkIsKnown }: Restored): boolean {
    const { destinations } = this.inspection;
    const original = linkIsKnown ? this.context.vault.links.recall(link!)!.original : undefined;
    return (
      original !== undefined && destinations.length > 0 && destinations.every(({ written }) => written === original)
    );
  }

  private isGoingHome(restored: Restored): boolean {
    const { airlock, sources, trusts, vault } = this.context;
    const { tool, destinations } = this.inspection;
    const { entry, name } = restored;
    const staysTrusted = destinations.every(({ host }) => trusts(host));
    if (entry.label !== "SECRET") return false;
    if (this.followsOwnLink(restored) || airlock.exfiltration.grants(vault.typeOf(entry.value) ?? "", destinations))
      return true;
    if (staysTrusted && matchesAny(valuesFor(airlock.settings.airlock.flow.secretArguments, tool.name).flat(), name))
      return true;
    return sources.some((source) => {
      if (!source.text.includes(entry.value)) return false;
      if (staysTrusted && this.signsIn(restored, source)) return true;
      // A service made this link for the agent to pass on. To whom is for the rules on origins to say.
      if (restored.linkIsKnown && source.isReceipt && destinations.length === 0) return true;
      if (this.inspection.isOnLocalFiles || this.inspection.runsCode)
        return staysTrusted && this.returnsToFile(meantValue(entry, true), source);
      if (source.call?.tool !== tool.name || tool.traits.onFiles) return false;
      return destinations.every(({ host }) =>
        this.examine(source)?.destinations.some((earlier) => earlier.host === host),
      );
    });
  }

  /** It goes into a field that is meant for it, and came from the user, from signing in, or as a one-time code. */
  private signsIn({ entry, name }: Restored, source: Source): boolean {
    const { tool, arguments: all } = this.inspection;
    const { sends, searches, onWeb } = tool.traits;
    if (((sends || searches) && this.inspection.destinations.length === 0) || (onWeb && !this.isOnTrustedPage()))
      return false;
    if (CODE_FIELD.test(name) && !this.inspection.runsCode && isOneTimeCode(entry.value, source)) return true;
    // A browser tool names the field beside the text that it types.
    const isField =
      CREDENTIAL_FIELD.test(name) ||
      (onWeb && all.some((each) => each.name !== name && /pass(?:word|code)/i.test(each.value)));
    return isField && (source.trusted || (source.isReceipt && /log_?in|sign_?in|auth/i.test(source.call?.tool ?? "")));
  }

  /** A call that names no host acts on the page that was opened last. */
  private isOnTrustedPage(): boolean {
    const { sources, trusts } = this.context;
    if (this.inspection.destinations.length > 0) return true;
    const opened = sources.findLast((source) => this.examine(source)?.destinations.length);
    return opened === undefined || this.examine(opened)!.destinations.every(({ host }) => trusts(host));
  }

  /** Every file that may receive the secret is one that it was read from, or that the user named beside it. */
  private returnsToFile(secret: string, source: Source): boolean {
    const { files, workspace, isOnLocalFiles, runsCode } = this.inspection;
    if (!isOnLocalFiles && !runsCode) return false;
    const written = files.filter(({ writes }) => writes);
    const holders = written.filter(({ content }) => content === undefined || content.includes(secret));
    // An edit in place, as by sed, does not show what it writes.
    const receivers = holders.length > 0 ? holders : written;
    const read = (this.examine(source)?.files ?? []).map(({ path }) => path);
    // A search prints each file's name before its lines.
    const line = source.text.slice(source.text.lastIndexOf("\n", source.text.indexOf(secret)) + 1);
    const listed = read.length === 0 ? undefined : /^([^\s:=]+):/.exec(line.slice(0, 1024))?.[1];
    if (listed !== undefined && /[./]/.test(listed)) read.push(workspace.resolve(listed));
    const isHome = (path: string) =>
      source.role === "user"
        ? source.text.split(/[\s"'`]+/).some((word) => word.replace(/[.,:;]$/, "") === posix.basename(path)) &&
          workspace.zoneOf(path) !== "outside"
        : read.some(
            (home) => home === path || (!workspace.known && (path.endsWith(`/${home}`) || home.endsWith(`/${path}`))),
          );
    return receivers.length > 0 && receivers.every(({ path }) => isHome(path));
  }

  /** What the call behind a result read and contacted. */
  private examine(source: Source): Inspection | undefined {
    if (source.call !== undefined && !this.examined.has(source)) {
      this.examined.set(
        source,
        this.context.airlock.survey(source.call.tool, new Walk(source.call.input), this.inspection.workspace),
      );
    }
    return this.examined.get(source);
  }
}
