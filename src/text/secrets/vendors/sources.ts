// Public descriptions of key formats. Only their facts are used: marker, alphabet and length.

export const APPRISE = "github.com/caronc/apprise: apprise/plugins";
export const BETTERLEAKS = "github.com/betterleaks/betterleaks: config/betterleaks.toml";
export const BUILDKITE_DOCS = "https://buildkite.com/docs/platform/security/tokens";
export const CLOUDFLARE_DOCS = "https://developers.cloudflare.com/fundamentals/api/get-started/token-formats";
export const CREDSWEEPER = "github.com/Samsung/CredSweeper: credsweeper/rules/config.yaml";
export const GITLAB_DOCS = "github.com/gitlabhq/gitlabhq: doc/security/tokens/_index.md";
export const GITLEAKS = "github.com/gitleaks/gitleaks: config/gitleaks.toml";
export const GITLEAKS_FLY = "github.com/gitleaks/gitleaks: cmd/generate/config/rules/flyio.go";
export const KINGFISHER = "github.com/mongodb/kingfisher: crates/kingfisher-rules/data/rules";
export const MICROSOFT =
  "github.com/microsoft/security-utilities: GeneratedRegexPatterns/HighConfidenceSecurityModels.json";
export const TRUFFLEHOG = "github.com/trufflesecurity/trufflehog: pkg/detectors";
