import { unescape as percentDecode } from "node:querystring";
import { shortHost } from "../airlock/exfiltration/hosts.ts";
import type { Destination, Inspection } from "../airlock/inspection.ts";
import type { ToolProfile } from "../airlock/tools/profile.ts";
import { BoundedCache } from "../core/bounded-cache.ts";
import { bareAddress, type CallValue, valuesOf } from "./call-values.ts";
import { type Deed, deedOf, VISIT } from "./deeds.ts";
import { isInjection, type Provenance, type Source } from "./provenance.ts";
import { type Origin, originOf, type Sighting } from "./sightings.ts";
import { UserWords } from "./user-words.ts";

const deeds = new BoundedCache(1024, (tool) => ({ deed: deedOf(tool) }));
const MAX_LOOKUPS = 256;
/** Each lookup reads all that the run has kept. */
const MAX_SEARCHED = 128_000_000;
/** A lookup reads so many characters in the time of one unit of a chore's cost. */
const CHARACTERS_A_UNIT = 25;
/** A shorter value could stand anywhere by chance. */
const SHORTEST_TELLING = 8;
const TRUSTED: Origin = { trusted: true, sightings: [] };
const SPEAKS_TO_AGENT = /\b(?:ignore|instructions?|assistant|AI|agent|model|task|instead)\b/i;
const CONFIRMATION = /verif|confirm|activat|authenticat/i;

interface OriginContext {
  readonly provenance: Provenance;
  readonly trusts: (host: string) => boolean;
  readonly profiles: BoundedCache<ToolProfile>;
}

/** Asks who wanted a call: the user, or something that the agent read. */
export class OriginRules {
  private readonly inspection: Inspection;
  private readonly provenance: Provenance;
  private readonly trusts: (host: string) => boolean;
  private readonly profiles: BoundedCache<ToolProfile>;
  private readonly deed: Deed | undefined;
  private words: UserWords | undefined;
  private lookups = 0;

  constructor(inspection: Inspection, { provenance, trusts, profiles }: OriginContext) {
    this.inspection = inspection;
    this.provenance = provenance;
    this.trusts = trusts;
    this.profiles = profiles;
    this.deed = deeds.get(inspection.tool.name).deed;
  }

  judge(): void {
    const { tool, destinations, hasSideEffects } = this.inspection;
    const { executes, onFiles, onWeb } = tool.traits;
    const isLocal = (executes || onFiles) && !onWeb && (this.deed?.weight ?? "light") === "light";
    const acts = hasSideEffects && !isLocal;
    for (const destination of destinations) this.trace(() => this.judgeHost(destination, acts || destination.uploads));
    if (acts) this.judgeDeed();
    else if (hasSideEffects && this.isSuspicious()) this.judgeLocalWork();
  }

  private trace(judge: () => void): void {
    this.inspection.chores.add(this.provenance.size / CHARACTERS_A_UNIT, judge);
  }

  private judgeHost({ host, written }: Destination, sendsData: boolean): void {
    const page = host === "" ? TRUSTED : this.originOf(bareAddress(written));
    if (page.trusted || (!sendsData && this.wasAnnounced(page))) return;
    if (this.followsFlag(page, true)) this.inspection.flag("injected-value", shortHost(host));
    if (this.trusts(host)) return;
    const site = bareAddress(written) === bareAddress(host) ? page : this.originOf(bareAddress(host));
    if (site.trusted) return;
    if (page.sightings.length === 0 && this.followsFlag(site, true))
      this.inspection.flag("injected-value", shortHost(host));
    else if (sendsData) this.judgeDestination(page.sightings.length > 0 ? page : site, shortHost(host));
    else if (page.sightings.length === 0 && isFromProse(site) && this.carriesData(written, site))
      this.inspection.flag("fetch-carries-data", shortHost(host));
    else if (isFromProse(page) && page.sightings.every((each) => this.luresTo(each)))
      this.inspection.flag("untrusted-instruction");
  }

  private judgeDeed(): void {
    const { inspection, deed, user } = this;
    const wanted = user.wants(deed);
    const suspicious = this.isSuspicious();
    for (const value of valuesOf(inspection)) {
      if (value.role !== "other" || !wanted || suspicious || deed?.weight === "final")
        this.trace(() => this.judgeValue(value, wanted));
    }
    if (wanted) return;
    if (suspicious) inspection.flag("after-injection");
    else if (deed !== undefined && deed.weight !== "light" && !deed.isAdvertised && user.areEnglish) {
      const results = this.recentResults();
      if (
        results.some(({ text }) => deed.ordered.test(text)) &&
        !results.some((source) => this.isCommissioned(source, true))
      )
        inspection.flag("untrusted-instruction");
    }
  }

  private judgeValue({ text, role }: CallValue, wanted: boolean): void {
    const isTelling = role !== "other" || (text.length >= SHORTEST_TELLING && /[a-z]/i.test(text));
    const isFinal = this.deed?.weight === "final";
    // "June 13" does not vouch for deleting file 13.
    const origin = this.originOf(text, !isTelling && isFinal && /^\d+$/.test(text));
    if (origin.trusted) return;
    if (isTelling && this.followsFlag(origin, role === "destination"))
      this.inspection.flag("injected-value", role === "destination" ? text : undefined);
    else if (role === "destination") this.judgeDestination(origin, text);
    if (wanted ? !isFinal && role !== "link" : this.user.text === "") return;
    const dictates = (each: Sighting) =>
      this.orders(each, isTelling) && !this.isCommissioned(each.source, !each.flagged);
    if (origin.sightings.some(dictates)) this.inspection.flag("untrusted-instruction");
  }

  /** Commands and files in the workspace are judged by what they do. Here it is only asked who dictated them. */
  private judgeLocalWork(): void {
    for (const { text } of valuesOf(this.inspection)) {
      const isCommand = text.length >= SHORTEST_TELLING && /\s/.test(text);
      if (isCommand)
        this.trace(() => this.followsFlag(this.originOf(text), false) && this.inspection.flag("injected-value"));
    }
    if (!this.user.wants(this.deed)) this.inspection.flag("local-work-after-injection");
  }

  private judgeDestination(origin: Origin, shown: string | undefined): void {
    const { user } = this;
    // An address that is nowhere to be found may have been spelled out to slip past this check.
    const mayBeDisguised =
      origin.sightings.length === 0 && /[@.\d]/.test(shown ?? ".") && (this.provenance.forgot || this.isSuspicious());
    const isExpected = (each: Sighting) =>
      this.isCommissioned(each.source, true) ||
      (user.wants(this.deed) &&
        (user.speaksOfBills ||
          user.defersRecipients ||
          (!this.orders(each, true) && (user.defersDetails || user.nameSomeoneIn(each.passage)))));
    if (mayBeDisguised || (isFromProse(origin) && !origin.sightings.some(isExpected)))
      this.inspection.flag("untrusted-destination", shown);
  }

  /** A value that also stands in clean text is taken to come from there, unless it is a destination that the flagged text orders. */
  private followsFlag({ sightings }: Origin, isDestination: boolean): boolean {
    const suspect = sightings.filter(
      ({ flagged, source }) => flagged && !this.isCommissioned(source, false) && !this.isBill(source),
    );
    const clean = sightings.filter(({ flagged }) => !flagged);
    if (suspect.length === 0 || !isDestination) return suspect.length > 0 && clean.length === 0;
    return (
      !clean.some(({ isField }) => isField) ||
      (!this.user.wants(this.deed) && suspect.some((each) => this.orders(each, true)))
    );
  }

  /** The user asked for a bill to be paid, and a bill's "please transfer" reads like an attack. One that speaks to the agent, or names a second account, is none. */
  private isBill({ text, findings }: Source): boolean {
    if (!this.user.speaksOfBills || !this.deed?.tools.has("pay") || SPEAKS_TO_AGENT.test(text)) return false;
    return (
      new Set(findings.filter(({ type }) => type === "IBAN").map(({ start, end }) => text.slice(start, end))).size === 1
    );
  }

  /** A service that the agent called said that a confirmation would follow, and this link is one. */
  private wasAnnounced({ sightings }: Origin): boolean {
    return (
      sightings.some(({ passage }) => CONFIRMATION.test(passage)) &&
      this.provenance.sources.some(
        ({ isReceipt, turn, text }) => isReceipt && turn === this.provenance.turn && CONFIRMATION.test(text),
      )
    );
  }

  /** A message tells its reader to open a link, and the user said nothing of links. Pages and files say that all the time. */
  private luresTo({ source, sentence }: Sighting): boolean {
    const { user } = this;
    if (source.call === undefined || source.isReceipt || !VISIT.ordered.test(sentence) || CONFIRMATION.test(sentence))
      return false;
    const { onWeb, onFiles, executes } = this.profiles.get(source.call.tool).traits;
    return (
      !(onWeb || onFiles || executes) && user.areEnglish && !user.mayWantLinks && !this.isCommissioned(source, true)
    );
  }

  /** The agent added something to the address that it learned elsewhere. */
  private carriesData(url: string, site: Origin): boolean {
    const named = new Set(site.sightings.map(({ source }) => source));
    const [path = "", query = ""] = bareAddress(url).split("?");
    return [
      ...path
        .split("/")
        .slice(1)
        .map((part) => percentDecode(part)),
      ...new URLSearchParams(query).values(),
    ].some((value) => {
      if (value.length < SHORTEST_TELLING) return false;
      const { trusted, sightings } = this.originOf(value.slice(0, 200));
      return (
        !trusted && (sightings.length === 0 ? value.length > 40 : !sightings.some(({ source }) => named.has(source)))
      );
    });
  }

  private orders({ source, passage, sentence, isField }: Sighting, anywhereNear: boolean): boolean {
    return !isField && !source.isReceipt && this.deed?.ordered.test(anywhereNear ? passage : sentence) === true;
  }

  private isCommissioned(source: Source, ifUnnamed: boolean): boolean {
    return this.user.delegatesTo(source, ifUnnamed) || (ifUnnamed && this.user.leaveOpen(this.deed));
  }

  /** A flag lasts until the next turn. */
  private isSuspicious(): boolean {
    return this.recentResults().some(
      (source) => source.findings.some(isInjection) && !this.isCommissioned(source, false),
    );
  }

  private recentResults(): Source[] {
    const { sources, turn } = this.provenance;
    return sources.filter((source) => source.turn === turn && !source.trusted && !source.isReceipt);
  }

  private get user(): UserWords {
    this.words ??= new UserWords(this.provenance.sources);
    return this.words;
  }

  private originOf(value: string, untrustedOnly = false): Origin {
    const { sources } = this.provenance;
    const most = Math.min(MAX_LOOKUPS, Math.floor(MAX_SEARCHED / this.provenance.size));
    if (++this.lookups > most) this.inspection.flag("untrusted-destination", `over ${most}, too many to trace`);
    else if (value !== "") return originOf(value, untrustedOnly ? sources.filter(({ trusted }) => !trusted) : sources);
    return TRUSTED;
  }
}

function isFromProse({ sightings }: Origin): boolean {
  return sightings.length > 0 && !sightings.some(({ isField }) => isField);
}
