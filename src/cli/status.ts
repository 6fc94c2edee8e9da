export const DONE = 0;
export const BLOCKED = 1;
export const FAILED = 2;

/** The command cannot do its job, for a reason that the user can act on. */
export class CommandError extends Error {}

export function complain(message: string): void {
  process.stderr.write(`sallyport: ${message}\n`);
}

const SYSTEM_ERRORS: Readonly<Record<string, string>> = {
  ENOENT: "no such file",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
  ERR_ENCODING_INVALID_ENCODED_DATA:
    "it is not UTF-8 text. It may be UTF-16, another encoding or a binary file; save it as UTF-8",
};

export function causeOf(error: unknown): string {
  const { code = "", message } = error as NodeJS.ErrnoException;
  return SYSTEM_ERRORS[code] ?? message;
}

/** UTF-16 and many binary formats are valid UTF-8, but detectors would find nothing in them. */
export function assertNoNul(text: string): void {
  if (text.includes("\0")) {
    throw new CommandError("it is not UTF-8 text: it holds NUL bytes, as UTF-16 and binary files do. Save it as UTF-8");
  }
}
