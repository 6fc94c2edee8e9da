import { AI_FORMATS } from "./ai.ts";
import { AI_TOOLS_FORMATS } from "./ai-tools.ts";
import { CI_FORMATS } from "./ci.ts";
import { CLOUD_FORMATS } from "./cloud.ts";
import { COMMERCE_FORMATS } from "./commerce.ts";
import { CONTENT_FORMATS } from "./content.ts";
import { DATA_FORMATS } from "./data.ts";
import type { VendorFormat } from "./format.ts";
import { HOSTING_FORMATS } from "./hosting.ts";
import { IDENTITY_FORMATS } from "./identity.ts";
import { MAIL_FORMATS } from "./mail.ts";
import { MAPS_FORMATS } from "./maps.ts";
import { MESSAGING_FORMATS } from "./messaging.ts";
import { OBSERVABILITY_FORMATS } from "./observability.ts";
import { PACKAGES_FORMATS } from "./packages.ts";
import { PAYMENTS_FORMATS } from "./payments.ts";
import { SAAS_FORMATS } from "./saas.ts";
import { SECURITY_FORMATS } from "./security.ts";
import { SOURCE_CONTROL_FORMATS } from "./source-control.ts";
import { WEBHOOKS_FORMATS } from "./webhooks.ts";

export const VENDOR_FORMATS: readonly VendorFormat[] = [
  ...AI_FORMATS,
  ...AI_TOOLS_FORMATS,
  ...CLOUD_FORMATS,
  ...HOSTING_FORMATS,
  ...SOURCE_CONTROL_FORMATS,
  ...PACKAGES_FORMATS,
  ...CI_FORMATS,
  ...DATA_FORMATS,
  ...MESSAGING_FORMATS,
  ...MAIL_FORMATS,
  ...PAYMENTS_FORMATS,
  ...COMMERCE_FORMATS,
  ...OBSERVABILITY_FORMATS,
  ...IDENTITY_FORMATS,
  ...SECURITY_FORMATS,
  ...SAAS_FORMATS,
  ...CONTENT_FORMATS,
  ...MAPS_FORMATS,
  ...WEBHOOKS_FORMATS,
];
