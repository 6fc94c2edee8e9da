import { canonicalJson } from "../../core/canonical-json.ts";
import type { ToolDefinition } from "../../core/decision.ts";
import { SallyportError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/object.ts";
import { GuardReport } from "../../protocols/report.ts";
import { asObject, objectsIn } from "../../protocols/values.ts";
import { printable } from "../printable.ts";
import { guardReceived, reasonOf } from "../received.ts";
import { differenceOf, whyHeld } from "./describe-pin.ts";
import { envelopeOf, type Peer } from "./json-rpc.ts";
import { TOOL } from "./layouts.ts";
import { withRoomForPlaceholders } from "./output-schema.ts";
import type { Pin, Pins, Sighting } from "./pins.ts";
import type { Session } from "./session.ts";

const LISTING_TIMEOUT_MS = 30_000;
const MAX_PAGES = 1000;

export const HOW_TO_ACCEPT = "The user can read it, and accept it, with: sallyport pins";

export interface ListedTool {
  /** As the server gave it. */
  readonly definition: JsonObject;
  readonly sighting: Sighting;
  /** Present while the tool may not be called. */
  hold: Pin | undefined;
}

/** The tools that a server has listed, checked against their pins. */
export class Catalog {
  readonly pins: Pins;
  private readonly tools = new Map<unknown, ListedTool>();
  private readonly reported = new Set<string>();
  private readonly session: Session;
  private readonly server: Peer;
  private readonly log: (line: string) => void;
  private fetching: Promise<void> | undefined;

  constructor(session: Session, server: Peer, pins: Pins, log: (line: string) => void) {
    this.session = session;
    this.server = server;
    this.pins = pins;
    this.log = log;
  }

  get(name: unknown): ListedTool | undefined {
    return this.tools.get(name);
  }

  /** For when the server says that its tools have changed. */
  forget(): void {
    this.tools.clear();
  }

  /** A client may call a tool that it did not list through this proxy. The proxy then lists them itself. */
  async find(params: JsonObject): Promise<ListedTool | undefined> {
    if (!this.tools.has(params.name)) {
      this.fetching ??= this.fetch(envelopeOf(params)).finally(() => {
        this.fetching = undefined;
      });
      await this.fetching;
    }
    const tool = this.tools.get(params.name);
    // It may have been accepted from a terminal since.
    if (tool?.hold !== undefined) tool.hold = this.holdOf((await this.pins.review([tool.sighting]))[0]!);
    return tool;
  }

  /** Takes a page of the server's list, and gives the tools as the client may see them. */
  async admit(listed: unknown): Promise<JsonObject[]> {
    const definitions = objectsIn(listed).filter(({ name }) => typeof name === "string" && name !== "");
    const sightings = await Promise.all(definitions.map((definition) => this.sight(definition)));
    const pins = await this.pins.review(sightings);
    const shown: JsonObject[] = [];
    for (const [index, definition] of definitions.entries()) {
      const pin = pins[index]!;
      const hold = this.holdOf(pin);
      this.tools.set(pin.name, { definition, sighting: sightings[index]!, hold });
      this.session.declare([declarationOf(definition)]);
      const tool = hold ? (pin.pinned?.definition ?? this.standIn(pin)) : await this.guarded(definition, pin);
      shown.push(tool.outputSchema ? { ...tool, outputSchema: withRoomForPlaceholders(tool.outputSchema) } : tool);
    }
    return shown;
  }

  private async fetch(envelope: JsonObject): Promise<void> {
    let cursor: unknown;
    for (let page = 0; page < MAX_PAGES; page++) {
      const result = await this.server.request("tools/list", { ...envelope, cursor }, LISTING_TIMEOUT_MS);
      if (result === undefined) throw new SallyportError("UPSTREAM_FAILED", "The server did not list its tools.");
      await this.admit(result.tools);
      cursor = result.nextCursor;
      if (typeof cursor !== "string") return;
    }
  }

  /** In a run of its own, since the model may never see this definition. */
  private async sight({ _meta, ...given }: JsonObject): Promise<Sighting> {
    const { guard } = this.session;
    const name = given.name as string;
    const digest = guard.digest(canonicalJson(given));
    const report = new GuardReport();
    const run = guard.run();
    try {
      const definition = await guardReceived(run, given, TOOL, { policy: guard.policy, report });
      const flagged = [...report.findings.input.keys()].some((type) => type.endsWith("_INJECTION"));
      return { name, digest, definition, flagged };
    } catch (error) {
      return { name, digest, definition: { name, description: reasonOf(error) }, flagged: true };
    } finally {
      await run.end();
    }
  }

  /** A person has read and accepted a flagged definition, so it no longer counts as a stranger's text. */
  private guarded(definition: JsonObject, pin: Pin): Promise<JsonObject> {
    const { run, guard } = this.session;
    const role = pin.pinned?.flagged && pin.held === undefined ? "system" : "tool";
    return guardReceived(run, definition, TOOL, { policy: guard.policy, role }).catch((error) =>
      this.standIn(pin, reasonOf(error)),
    );
  }

  private standIn(pin: Pin, why = `It is held: ${whyHeld(pin)}. ${HOW_TO_ACCEPT}`): JsonObject {
    const description = `[Sallyport] This tool's description was withheld. ${why}`;
    return { name: pin.name, description, inputSchema: { type: "object" } };
  }

  private holdOf(pin: Pin): Pin | undefined {
    if (pin.held === undefined) return undefined;
    const isShadow = this.session.guard.policy.mode === "shadow";
    if (!this.reported.has(pin.held.digest)) {
      this.reported.add(pin.held.digest);
      const subject = printable(`the tool ${JSON.stringify(pin.name)} ${isShadow ? "would be" : "is"} held`);
      this.log(
        `${subject}: ${whyHeld(pin)}\n${differenceOf(pin)}\nTo accept: sallyport pins accept ${this.pins.server}`,
      );
    }
    return isShadow ? undefined : pin;
  }
}

/** A server's hints are its own claims, so they count only where they ask for more care. */
function declarationOf({ name, inputSchema, annotations }: JsonObject): ToolDefinition {
  const { readOnlyHint, destructiveHint } = asObject(annotations);
  const sideEffects = readOnlyHint === false || (destructiveHint === true && readOnlyHint !== true) || undefined;
  return { name: name as string, schema: inputSchema as object | undefined, sideEffects };
}
