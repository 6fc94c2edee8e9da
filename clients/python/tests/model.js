import { saying } from "../../../test/gateway/support/replies.js";
import { startModel } from "../../../test/support/model.js";

// It calls the tool that it is offered, and otherwise says whom it saw.
const model = await startModel();
model.respond = saying((request) => {
  const [address] = /\[EMAIL_\w+\]|\w+@[\w.]+/.exec(JSON.stringify(request));
  const [tool] = request.tools ?? [];
  if (tool === undefined) return { text: `Hello ${address}. I saw ${address.includes("@") ? "it" : "a placeholder"}.` };
  return { calls: [{ id: "call_1", name: (tool.function ?? tool).name, input: { email: address } }] };
});
console.log(model.url);
