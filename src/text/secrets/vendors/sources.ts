// Public descriptions of key formats. Only their facts are used: marker, alphabet and length.
// A form may allow more lengths or characters than its source, so that a cut or newer key is still found.

export const APPRISE = "github.com/caronc/apprise: apprise/plugins";
export const ASTRA_CLI = "github.com/datastax/astra-cli: src/main/java/com/dtsx/astra/cli/core/models/AstraToken.java";
export const BETTERLEAKS = "github.com/betterleaks/betterleaks: config/betterleaks.toml";
export const BUILDKITE_DOCS = "https://buildkite.com/docs/platform/security/tokens";
export const CLOUDFLARE_DOCS = "https://developers.cloudflare.com/fundamentals/api/get-started/token-formats";
export const CREDSWEEPER = "github.com/Samsung/CredSweeper: credsweeper/rules/config.yaml";
export const DETECT_SECRETS = "github.com/Yelp/detect-secrets: detect_secrets/plugins";
export const DIFY = "github.com/langgenius/dify: api/controllers/console/apikey.py";
export const GITLAB_JOB_JWT = "github.com/gitlabhq/gitlabhq: lib/ci/job_token/jwt.rb";
export const GITLEAKS = "github.com/gitleaks/gitleaks: config/gitleaks.toml";
export const GITLEAKS_FLY = "github.com/gitleaks/gitleaks: cmd/generate/config/rules/flyio.go";
export const KINGFISHER = "github.com/mongodb/kingfisher: crates/kingfisher-rules/data/rules";
export const MICROSOFT =
  "github.com/microsoft/security-utilities: GeneratedRegexPatterns/HighConfidenceSecurityModels.json";
export const NOSEY_PARKER = "github.com/praetorian-inc/noseyparker: crates/noseyparker/data/default/builtin/rules";
export const ORY_FOSITE = "github.com/ory/fosite: handler/oauth2/strategy_hmacsha_prefixed.go, token/hmac/hmacsha.go";
export const TRUFFLEHOG = "github.com/trufflesecurity/trufflehog: pkg/detectors";

/** For a format whose forms come from more than one place. */
export const together = (...sources: string[]): string => sources.join("; ");
