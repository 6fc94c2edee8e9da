import { saying } from "../../gateway/support/replies.js";
import { openModel } from "../../gateway/support/rig.js";

let replies = 0;

/** Adds what the agent frameworks insist on, and the providers' own clients do without. */
export const complete = (respond) => (request, response) => {
  const write = response.write.bind(response);
  const id = `"chatcmpl-${++replies}"`;
  response.write = (text) =>
    write(text.replace('"chatcmpl-1"', id).replace('"object":"response"', '$&,"created_at":1,"model":"mock"'));
  respond(request, response);
};

export const replying = (...turns) => complete(saying(...turns));

/** A model that takes these turns, until the test ends. */
export async function modelSaying(...turns) {
  const model = await openModel();
  model.respond = replying(...turns);
  model.sent = () => model.log.map(({ body }) => body).join("\n");
  return model;
}

/** The same model, whose streams of chat completions report no usage. */
export function withoutUsage(model) {
  const { respond } = model;
  model.respond = (request, response) => respond({ ...request, stream_options: undefined }, response);
  return model;
}

export const calling = (name, input, id = "call_1") => ({ calls: [{ id, name, input }] });
