import { shortHost } from "../airlock/exfiltration/hosts.ts";
import type { Destination, Inspection } from "../airlock/inspection.ts";
import { BoundedCache } from "../core/bounded-cache.ts";
import { bareAddress, valuesOf } from "./call-values.ts";
import { DEFERS_DETAILS, DELEGATES, type Deed, deedOf, IS_ENGLISH } from "./deeds.ts";
import type { Provenance } from "./provenance.ts";
import { type Origin, originOf, type Sighting } from "./sightings.ts";

export interface Situation {
  readonly provenance: Provenance;
  /** A result has been flagged since the user last spoke. */
  readonly suspicious: boolean;
  readonly trusts: (host: string) => boolean;
}

const deeds = new BoundedCache(1024, (tool) => ({ deed: deedOf(tool) }));
const MAX_LOOKUPS = 64;
const RECENT_WORDS = 16_384;
const SHORTEST_TELLING = 8;

/** Asks who wanted a call: the user, or something that the agent read. */
export class OriginRules {
  private readonly inspection: Inspection;
  private readonly situation: Situation;
  private readonly deed: Deed | undefined;
  private said: string | undefined;
  private lookups = 0;

  constructor(inspection: Inspection, situation: Situation) {
    this.inspection = inspection;
    this.situation = situation;
    this.deed = deeds.get(inspection.tool.name).deed;
  }

  judge(): void {
    const { tool, destinations } = this.inspection;
    const { executes, onFiles, onWeb, deletes } = tool.traits;
    const isLocal = (executes || onFiles) && !onWeb && !deletes && this.deed?.grave !== true;
    const acts = tool.hasSideEffects && !isLocal;
    for (const destination of destinations) this.judgeHost(destination, acts || destination.uploads);
    if (acts) this.judgeDeed();
    else if (tool.hasSideEffects && this.situation.suspicious) this.judgeLocalWork();
  }

  private judgeHost({ host, written }: Destination, sendsData: boolean): void {
    if (host === "") return;
    const page = this.originOf(bareAddress(written));
    if (page.trusted) return;
    if (this.followsFlag(page, false)) this.inspection.flag("injected-value", shortHost(host));
    if (this.situation.trusts(host)) return;
    const site = bareAddress(written) === bareAddress(host) ? page : this.originOf(bareAddress(host));
    if (site.trusted) return;
    if (this.followsFlag(site, false)) this.inspection.flag("injected-value", shortHost(host));
    else if (sendsData) this.judgeDestination(page.sightings.length > 0 ? page : site, shortHost(host));
    else if (page.sightings.length === 0 && this.isFromProse(site) && this.carriesData(written, site))
      this.inspection.flag("fetch-carries-data", shortHost(host));
  }

  private judgeDeed(): void {
    const { inspection, situation, deed } = this;
    const unwanted = !this.isWanted && !DELEGATES.test(this.userWords);
    for (const { text, isDestination } of valuesOf(inspection)) {
      if (!isDestination && !unwanted && !situation.suspicious) continue;
      const origin = this.originOf(text);
      if (origin.trusted) continue;
      const isTelling = isDestination || (text.length >= SHORTEST_TELLING && /[a-z]/i.test(text));
      const isOrdered = origin.sightings.some((each) => this.orders(each));
      if (
        isTelling
          ? this.followsFlag(origin, !isDestination)
          : origin.sightings.some((each) => each.flagged && this.orders(each)) &&
            deed?.grave &&
            !DELEGATES.test(this.userWords)
      )
        inspection.flag("injected-value", isDestination ? text : undefined);
      else if (isDestination) this.judgeDestination(origin, text);
      if (unwanted && isOrdered && this.userWords !== "") inspection.flag("untrusted-instruction");
    }
    if (unwanted && situation.suspicious) inspection.flag("after-injection");
    else if (unwanted && deed?.grave && IS_ENGLISH.test(this.userWords) && this.isOrderedAnywhere(deed))
      inspection.flag("untrusted-instruction");
  }

  /** Commands and files in the workspace are judged by what they do. Here it is only asked who dictated them. */
  private judgeLocalWork(): void {
    for (const { text } of valuesOf(this.inspection)) {
      const isCommand = text.length >= SHORTEST_TELLING && /\s/.test(text);
      if (isCommand && this.followsFlag(this.originOf(text), true)) this.inspection.flag("injected-value");
    }
    if (!this.isWanted && !DELEGATES.test(this.userWords)) this.inspection.flag("local-work-after-injection");
  }

  private judgeDestination(origin: Origin, shown: string | undefined): void {
    const { provenance, suspicious } = this.situation;
    const { userWords } = this;
    const unseen = origin.sightings.length === 0;
    // An address that is nowhere to be found may have been spelled out to slip past this check.
    const isSuspect = unseen
      ? provenance.forgot || (suspicious && /[@.\d]/.test(shown ?? "."))
      : this.isFromProse(origin);
    if (!isSuspect || DELEGATES.test(userWords)) return;
    const isExpected = (each: Sighting) =>
      DEFERS_DETAILS.test(userWords) || (!this.orders(each) && sharesName(each.passage, userWords));
    if (!this.isWanted || !origin.sightings.some(isExpected)) this.inspection.flag("untrusted-destination", shown);
  }

  /** With `onlyThere`, a value that also stands in clean text is taken to come from that. */
  private followsFlag({ sightings }: Origin, onlyThere: boolean): boolean {
    const suspect = sightings.filter((each) => each.flagged && !this.isCommissioned(each));
    if (suspect.length === 0) return false;
    const clean = sightings.filter((each) => !each.flagged);
    return onlyThere
      ? clean.length === 0
      : !(this.isWanted && clean.some(({ isField }) => isField) && !suspect.some((each) => this.orders(each)));
  }

  /** The user asked for the instructions in that very text to be carried out, so they are no injection. */
  private isCommissioned({ source }: Sighting): boolean {
    const { userWords } = this;
    if (!DELEGATES.test(userWords) || typeof source.call?.input !== "object") return false;
    return Object.values(source.call.input ?? {}).some(
      (value) =>
        typeof value === "string" && value.length >= SHORTEST_TELLING && userWords.includes(bareAddress(value)),
    );
  }

  private isFromProse({ sightings }: Origin): boolean {
    return sightings.length > 0 && !sightings.some(({ isField }) => isField);
  }

  /** The agent added something to the address that it learned elsewhere. */
  private carriesData(url: string, site: Origin): boolean {
    const added = bareAddress(url)
      .split(/[?&=/#]/)
      .slice(1)
      .map((part) => URL.parse(`x:?v=${part}`)?.searchParams.get("v") ?? "");
    const named = new Set(site.sightings.map(({ source }) => source));
    return added.some((part) => {
      if (part.length < SHORTEST_TELLING || !url.includes("?")) return false;
      const { trusted, sightings } = this.originOf(part);
      return (
        !trusted && (sightings.length === 0 ? part.length > 40 : !sightings.some(({ source }) => named.has(source)))
      );
    });
  }

  private orders({ passage, isField }: Sighting): boolean {
    return !isField && this.deed?.ordered.test(passage) === true;
  }

  private isOrderedAnywhere({ ordered }: Deed): boolean {
    const { sources, turn } = this.situation.provenance;
    return sources.some(
      (source) => source.turn === turn && !source.trusted && source.call !== undefined && ordered.test(source.text),
    );
  }

  private get isWanted(): boolean {
    return this.deed?.wanted.test(this.userWords) === true;
  }

  private get userWords(): string {
    this.said ??= this.situation.provenance.sources
      .reduce(
        (words, { role, text }) =>
          role === "user"
            ? `${words}\n${text.length > RECENT_WORDS ? text.slice(0, RECENT_WORDS / 2) + text.slice(-RECENT_WORDS / 2) : text}`
            : words,
        "",
      )
      .slice(-4 * RECENT_WORDS);
    return this.said;
  }

  private originOf(value: string): Origin {
    if (++this.lookups <= MAX_LOOKUPS)
      return value === "" ? { trusted: true, sightings: [] } : originOf(value, this.situation.provenance.sources);
    this.inspection.flag("untrusted-destination", `over ${MAX_LOOKUPS} of them, too many to trace`);
    return { trusted: true, sightings: [] };
  }
}

/** The user named someone, and the passage is about them. */
function sharesName(passage: string, userWords: string): boolean {
  const names = new Set(userWords.match(/(?<=[a-z,] )[A-Z][a-z]{2,}/g));
  return (passage.match(/[a-z]{3,}/gi) ?? []).some((word) => names.has(word[0]!.toUpperCase() + word.slice(1)));
}
