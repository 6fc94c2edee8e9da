import type { Detector } from "../search/detector.ts";
import { piiColumnDetectors } from "./columns.ts";
import { emailDetector } from "./email.ts";
import { ibanDetector } from "./iban.ts";
import { ipv6Detector } from "./ip.ts";
import { labelledIdDetectors } from "./labelled-id.ts";
import { nieDetector } from "./nie.ts";
import { numberDetector } from "./number.ts";

/** Where matches overlap, the earlier detector names the type. */
export const PII_DETECTORS: readonly Detector[] = [
  emailDetector,
  ibanDetector,
  ipv6Detector,
  nieDetector,
  ...labelledIdDetectors,
  numberDetector,
  ...piiColumnDetectors,
];
