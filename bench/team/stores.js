import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { requestOf } from "../gateway/load.js";
import { printTable } from "../measure.js";
import { samplesOf, TEXTS } from "../texts.js";
import { compare, withGateways } from "./rig.js";

/** Give the address of a Redis that may be written to, to measure that too. */
export function stores(redis) {
  return withGateways(async (folder, serve) => {
    const limited = join(folder, "limited.json");
    const hash = `sha256:${createHash("sha256").update("key").digest("hex")}`;
    writeFileSync(
      limited,
      JSON.stringify({ keys: { app: { hash, requestsPerMinute: 1e9, budget: { maxTokens: 1e15 } } } }),
    );
    const texts = samplesOf(TEXTS.prose(), 2000);
    const chats = texts.map((content) =>
      requestOf(JSON.stringify({ model: "mock", messages: [{ role: "user", content }] })),
    );
    const responses = texts.map((input) =>
      Buffer.from(String(requestOf(JSON.stringify({ model: "mock", input }))).replace("chat/completions", "responses")),
    );
    const addresses = ["memory", `sqlite:${join(folder, "state.db")}`, ...redis];
    const rows = [];
    for (const [name, policy, requests] of [
      ["Responses, each stored", "default", responses],
      ["Chat, with a rate limit and a budget", limited, chats],
    ]) {
      const origins = await Promise.all(addresses.map((SALLYPORT_STORE) => serve({ SALLYPORT_STORE }, policy)));
      rows.push([name, ...(await compare(origins, requests))]);
    }
    printTable(
      "Requests a second, by store",
      ["2,000 characters", ...addresses.map((each) => each.split(":")[0])],
      rows,
    );
  });
}
