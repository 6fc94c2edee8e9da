/**
 * What is publicly known about one kind of credential.
 *
 * Forms and examples are templates: literal text with `{alphabet:length}` parts, where the length
 * is `36`, `32-48` or `36+`. `{uuid}` stands for a UUID. `template.ts` lists the alphabets.
 * Tests fill the examples with random characters, so no key-shaped string is ever committed.
 */
export interface VendorFormat {
  /** The finding's type, such as `GITHUB_TOKEN`. */
  readonly type: string;
  /** Where the format is described in public. */
  readonly source: string;
  /**
   * The shapes of the key. Each needs a literal of two or more characters, either at its start or
   * after one leading part of at most 64 characters, unless the format has `keywords`.
   */
  readonly forms: readonly string[];
  /** For keys with no marker of their own: one of these lower-case words must stand just before. */
  readonly keywords?: readonly string[];
  /** Texts in which the key must be found. */
  readonly match: readonly string[];
  /** Look-alikes that must not be reported as this type. */
  readonly ignore: readonly string[];
}
