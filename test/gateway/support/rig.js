import { onTestFinished } from "vitest";
import { startGateway } from "../../../src/gateway/server.ts";
import { guardWith } from "../../support/guard.js";
import { startModel } from "../../support/model.js";
import { converse } from "./clients.js";
import { saying } from "./replies.js";

export const EMAIL = "ida@example.org";

/** The first placeholder with this label in a request. */
export const placeholderIn = (request, label = "EMAIL") =>
  new RegExp(`\\[${label}_[\\da-f]{10}\\]`).exec(JSON.stringify(request))[0];

/** A model that says its name, until the test ends. */
export async function openModel(name = "Fine") {
  const model = await startModel();
  model.respond = saying({ text: name });
  onTestFinished(model.close);
  return model;
}

/** A gateway, until the test ends. Unless the policy has upstreams, it comes with a model. */
export async function openGateway(policy = {}, { guardOptions, ...options } = {}) {
  const model = policy.upstreams ? undefined : await openModel();
  const guard = guardWith(policy, guardOptions);
  const openGuard = (each) => guardWith(each, { store: guard.store });
  const reports = [];
  const onExchange = (report) => reports.push(report);
  const gateway = await startGateway({
    guard,
    openGuard,
    upstream: model && new URL(model.url),
    port: 0,
    onExchange,
    ...options,
  });
  onTestFinished(gateway.close);
  return {
    model,
    guard,
    reports,
    url: gateway.url,
    reload: (next) => gateway.reload(openGuard(next)),
    talk: (settings) => converse(gateway.url, settings),
    post: (path, body, headers) => fetch(gateway.url + path, { method: "POST", body: JSON.stringify(body), headers }),
  };
}
