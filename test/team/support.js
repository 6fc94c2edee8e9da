import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { openModel } from "../gateway/support/rig.js";
import { workspace } from "../support/cli.js";
import { KEY } from "../support/stores.js";

export const ADMIN = KEY.slice(0, 20).toUpperCase();

export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 50 });

/** Until the test ends. */
export async function running(start) {
  const server = await start;
  onTestFinished(server.close);
  return server;
}

/** A policy file, a model, and the built command to run gateways and the rest with. */
export async function openTeam(policy = {}, environment = {}) {
  const { folder, run, start } = workspace({ "team.json": JSON.stringify(policy) });
  const model = await openModel();
  const env = { SALLYPORT_KEY: KEY, SALLYPORT_ADMIN_TOKEN: ADMIN, ...environment };
  const command = (...args) => run([...args, "--policy", "team.json"], { env });

  async function serve(...args) {
    const child = start(["serve", "--port", "0", "--policy", "team.json", "--upstream", model.url, ...args], env);
    const gateway = { child, output: "" };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (bytes) => (gateway.output += bytes));
    const url = await eventually(() => {
      expect(gateway.output).toContain("listening on");
      return /listening on (\S+)/.exec(gateway.output)[1];
    });
    async function call(path, body, { headers, signal } = {}) {
      const response = await fetch(url + path, {
        method: body ? "POST" : "GET",
        body: JSON.stringify(body),
        headers,
        signal,
      });
      return { ...(await response.json()), status: response.status };
    }
    return Object.assign(gateway, {
      url,
      call,
      inspect: (fields, options) => call("/sallyport/v1/inspect", fields, options),
      chat: (content, headers) =>
        call("/v1/chat/completions", { model: "mock", messages: [{ role: "user", content }] }, { headers }),
      admin: (path, body) => call(`/console/api/${path}`, body, { headers: { authorization: `Bearer ${ADMIN}` } }),
      waiting: (count) =>
        eventually(async () => {
          const { waiting } = await gateway.admin("status");
          expect(waiting).toHaveLength(count);
          return waiting;
        }),
      async stop(signal = "SIGTERM") {
        child.kill(signal);
        return (await once(child, "close"))[0];
      },
    });
  }

  function events(...filters) {
    const lines = command("audit", "export", ...filters).stdout.split("\n");
    return lines.filter(Boolean).map((line) => JSON.parse(line).event);
  }

  return { folder, state: join(folder, "state"), model, command, serve, events };
}
