import { writeFileSync } from "node:fs";
import { toJsonSchema } from "@valibot/to-json-schema";
import { policySchema } from "../src/policy/schema.ts";

const schema = { title: "Sallyport policy", ...toJsonSchema(policySchema, { ignoreActions: ["check", "gt_value"] }) };
writeFileSync("dist/policy.schema.json", `${JSON.stringify(schema, null, 2)}\n`);
