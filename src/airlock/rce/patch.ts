const PATCHED_FILE = /^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ (?:b\/)?)([^\t\r\n]+)/gm;

/** The files that a unified diff, or a patch in OpenAI's format, changes. */
export function* patchedFiles(patch: string): Generator<string> {
  for (const [, path] of patch.matchAll(PATCHED_FILE)) if (path !== "/dev/null") yield path!;
}
