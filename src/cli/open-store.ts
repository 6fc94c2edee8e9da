import { join } from "node:path";
import type { OpenStore } from "../core/store.ts";
import type { Policy } from "../policy/schema.ts";
import { REDIS_ADDRESS } from "../policy/team-schema.ts";
import { openStore as openAddress } from "../stores/index.ts";
import { installationKey } from "./installation-key.ts";
import { stateFolder } from "./state-folder.ts";
import { CommandError, complain } from "./status.ts";

/** The environment comes first, since an address may hold a password that does not belong in a policy file. */
export function storeAddress({ store }: Pick<Policy, "store">): string {
  return process.env.SALLYPORT_STORE || store || `sqlite:${join(stateFolder(), "state.db")}`;
}

/** The policy's store, or else a SQLite file in the state folder. Close it, or Redis keeps the process alive. */
export async function openStore(policy: Pick<Policy, "store">, warn = complain): Promise<OpenStore> {
  const address = storeAddress(policy);
  if (REDIS_ADDRESS.test(address) && process.env.SALLYPORT_KEY === undefined) {
    throw new CommandError(
      "With a shared store, every process needs the same key in SALLYPORT_KEY. Make one with: openssl rand -hex 32",
    );
  }
  return openAddress(address, { key: installationKey(), warn });
}
