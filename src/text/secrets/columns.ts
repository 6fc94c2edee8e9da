import { columnDetectors } from "../search/columns.ts";
import type { Strength } from "./labelled/labels.ts";
import { isSecretValue } from "./labelled/value.ts";

const fitsAs = (strength: Strength) => (text: string) =>
  isSecretValue(
    { start: 0, end: text.length, text, quoted: true },
    { strength, connector: "loose", inConfig: false, endsClause: true },
  ) && /^\S*[^a-z\s]\S*$/i.test(text);

export const secretColumnDetectors = columnDetectors([
  { keywords: ["password", "passwd"], heading: /^\w{0,10}passw(?:or)?d$/, type: "PASSWORD", fits: fitsAs("password") },
  {
    keywords: ["secret", "token", "apikey", "api_key", "api key"],
    heading: /^(?:\w{0,10}secret|secretaccesskey|apikey|(?:api|access|auth|refresh)?token)$/,
    type: "API_KEY",
    fits: fitsAs("token"),
  },
]);
