import * as v from "valibot";
import { count, field, optionalField, seconds } from "./fields.ts";

export const REDIS_ADDRESS = /^rediss?(?:\+cluster)?:\/\//;
export const POSTGRES_ADDRESS = /^postgres(?:ql)?:\/\//;
export const STORE_FORMS = "redis://HOST, rediss://HOST, redis+cluster://HOST, sqlite:FILE or memory";
export const AUDIT_FORMS = 'postgres://HOST/DATABASE, sqlite:FILE or "off"';

export function sqliteFileIn(address: string): string | undefined {
  return /^sqlite:(?:\/\/)?(.+)$/.exec(address)?.[1];
}

const address = (url: RegExp, word: string, forms: string) =>
  v.pipe(v.string(), v.regex(new RegExp(`${url.source}|^sqlite:.|^${word}$`), `It must be ${forms}`));

export const store = address(REDIS_ADDRESS, "memory", STORE_FORMS);
export const audit = address(POSTGRES_ADDRESS, "off", AUDIT_FORMS);

export const retention = v.strictObject({
  auditDays: field("How long the audit log keeps an event.", count, 90),
});

export const approvals = v.strictObject({
  timeoutSeconds: field(
    "How long a call may wait for approval.",
    v.pipe(seconds, v.maxValue(604_800, "It must be a week or less")),
    300,
  ),
  wait: field("Set to true to hold a call until it is answered in the console or by command.", v.boolean(), false),
  webhook: optionalField(
    "A URL that is told of each call that waits.",
    v.pipe(v.string(), v.regex(/^https?:\/\/\S+$/, "It must be an http or https URL")),
  ),
});
