import type { Detector } from "../search/detector.ts";
import { secretColumnDetectors } from "./columns.ts";
import { commandLineDetector } from "./command-line.ts";
import { jwtDetector } from "./jwt.ts";
import { labelledSecretDetectors } from "./labelled/index.ts";
import { positionalPasswordDetectors } from "./positional.ts";
import { privateKeyDetector } from "./private-key.ts";
import { randomTokenDetector } from "./random-token.ts";
import { seedPhraseDetector } from "./seed-phrase.ts";
import { dsnPasswordDetector, urlPasswordDetector } from "./url-password.ts";
import { vendorKeyDetector } from "./vendor-keys.ts";

/** Where matches overlap, the earlier detector names the type. */
export const SECRET_DETECTORS: readonly Detector[] = [
  privateKeyDetector,
  vendorKeyDetector,
  jwtDetector,
  seedPhraseDetector,
  urlPasswordDetector,
  dsnPasswordDetector,
  commandLineDetector,
  randomTokenDetector,
  ...labelledSecretDetectors,
  ...positionalPasswordDetectors,
  ...secretColumnDetectors,
];
