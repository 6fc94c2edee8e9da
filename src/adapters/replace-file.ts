import { existsSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";

/** A reader finds the old text or the new, and never half of one. */
export function replaceFile(file: string, content: string, mode: number): void {
  const draft = `${file}.${process.pid}.draft`;
  writeFileSync(draft, content, { mode });
  renameSync(draft, file);
}

/** For a file of the user's. It follows a link, as to a folder of dotfiles, and keeps the permissions. */
export function replaceUserFile(file: string, content: string): void {
  if (existsSync(file)) replaceFile(realpathSync(file), content, statSync(file).mode & 0o777);
  else replaceFile(file, content, 0o644);
}
