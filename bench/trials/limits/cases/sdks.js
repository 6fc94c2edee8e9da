import OpenAI from "openai";
import { createGuard } from "sallyport";
import { guardedFetch } from "sallyport/fetch";
import { support, timed } from "../rig.js";

export const cases = [
  {
    row: "Responses that `guardedFetch` can continue",
    limit: "The last 1,000",
    far: 3,
    within: /^continued$/,
    past: ["The request is refused", /^400 .*previous/],
    async attempt(size) {
      const model = await (await support("support/model.js")).startModel();
      model.respond = (await support("gateway/support/replies.js")).saying({ text: "Done" });
      const { responses } = new OpenAI({ baseURL: model.url, apiKey: "key", fetch: guardedFetch(createGuard()) });
      const create = (fields) => responses.create({ model: "mock", input: "Hello", ...fields });
      const { id } = await create();
      await timed(async () => {
        for (let count = 1; count < size; count++) await create();
      });
      return create({ previous_response_id: id }).then(
        () => "continued",
        ({ message }) => message,
      );
    },
  },
];
