import { writeFileSync } from "node:fs";
import { toJsonSchema } from "@valibot/to-json-schema";
import { policySchema } from "../src/policy/schema.ts";

const schema = { title: "Sallyport policy", ...toJsonSchema(policySchema) };
writeFileSync("dist/policy.schema.json", `${JSON.stringify(schema, null, 2)}\n`);
