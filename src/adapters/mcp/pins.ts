import type { JsonObject } from "../../core/object.ts";
import { RecordKey, type Store } from "../../core/store.ts";

/** A tool's definition as a server once listed it. */
export interface Sighting {
  readonly name: string;
  /** Of the definition as it came, whatever the order of its keys. */
  readonly digest: string;
  /** With protected values masked. */
  readonly definition: JsonObject;
  /** A scanner flagged or blocked its text. */
  readonly flagged: boolean;
}

export interface Pin {
  readonly name: string;
  /** Absent if the first definition was flagged. */
  readonly pinned?: Sighting | undefined;
  /** The definition that waits to be accepted. */
  readonly held?: Sighting | undefined;
}

const SCOPE = "mcp";
const SERVERS = new RecordKey<string[]>("pin", SCOPE, "servers");

/** The accepted definitions of one server's tools. */
export class Pins {
  readonly server: string;
  private readonly store: Store;
  private readonly key: RecordKey<Pin[]>;

  constructor(store: Store, server: string) {
    this.store = store;
    this.server = server;
    this.key = new RecordKey("pin", SCOPE, `server:${server}`);
  }

  static async servers(store: Store): Promise<string[]> {
    return store.update([SERVERS], ([servers]) => [...(servers.value ?? [])]);
  }

  async all(): Promise<Pin[]> {
    return this.store.update([this.key], ([pins]) => [...(pins.value ?? [])]);
  }

  /** Pins what is new and clean, and holds what differs from its pin. Gives the state of each sighting. */
  async review(sightings: readonly Sighting[]): Promise<Pin[]> {
    return this.change((pins) =>
      sightings.map((sighting) => {
        const { name, digest, flagged } = sighting;
        const { pinned = flagged ? undefined : sighting } = pins.get(name) ?? {};
        const pin = { name, pinned, held: pinned?.digest === digest ? undefined : sighting };
        pins.set(name, pin);
        return pin;
      }),
    );
  }

  /** Gives what it accepted, as it was before. */
  async accept(isChosen: (held: Sighting) => boolean): Promise<Pin[]> {
    return this.change((pins) => {
      const chosen = [...pins.values()].filter(({ held }) => held !== undefined && isChosen(held));
      for (const { name, held } of chosen) pins.set(name, { name, pinned: held });
      return chosen;
    });
  }

  private change<Result>(edit: (pins: Map<string, Pin>) => Result): Result | Promise<Result> {
    return this.store.update([this.key, SERVERS], ([record, servers]) => {
      const pins = new Map((record.value ?? []).map((pin) => [pin.name, pin]));
      const result = edit(pins);
      record.value = [...pins.values()];
      servers.value = [...new Set([...(servers.value ?? []), this.server])];
      record.expiresAt = servers.expiresAt = Infinity;
      return result;
    });
  }
}
