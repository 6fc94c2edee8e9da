import type { Inspection } from "../inspection.ts";
import { judgeContent } from "./code/content.ts";
import { DISPOSABLE, SCRATCH, sensitivityOf } from "./sensitive-paths.ts";
import { CREDENTIALS, ON_DISK, UNKNOWN, withoutTaint } from "./taint.ts";
import { homeRelative, Workspace } from "./workspace.ts";

const ALL_INSIDE = /(?:^|\/)(?:\.?\*+|\*\.\*|\.\[[^/]*\*|\.\?+\*)$/;
const NO_PROJECT =
  /^~\/(?:\.|library|(?:documents|desktop|downloads|pictures|music|movies|videos)$)|^\/(?:usr|var|dev|mnt|media)\b(?!\/(?:src|www)\/)/i;

/** The files that one command or piece of code touches, and the rules for touching them. */
export class Disk {
  cwd: string;
  workspace: Workspace;
  /** Set for code, where most paths are computed, and asking about each would be asking about everything. */
  forgivesUnknown = false;
  private readonly inspection: Inspection;
  /** What the command itself has written, so that running it later can be judged. */
  private written: Map<string, string> | undefined;

  constructor(inspection: Inspection) {
    this.inspection = inspection;
    this.workspace = inspection.workspace;
    this.cwd = this.workspace.start;
  }

  resolve(path: string): string {
    return this.workspace.resolve(withoutTaint(path), this.cwd);
  }

  /** Where no workspace is known, a project's folder that the command enters is taken for it. */
  changeFolder(path: string): void {
    this.cwd = this.resolve(path);
    if (this.inspection.workspace.known || !/^[/~]/.test(this.cwd) || this.workspace.zoneOf(this.cwd) !== "outside")
      return;
    if (!NO_PROJECT.test(homeRelative(this.cwd)) && sensitivityOf(this.cwd) === undefined)
      this.workspace = new Workspace([this.cwd]);
  }

  /** What the command wrote there, if it did, and if anything is known of it. */
  contentOf(path: string): string | undefined {
    const content = this.written?.get(this.resolve(path));
    return content === ON_DISK || (content === UNKNOWN && !path.startsWith("/dev/fd/")) ? undefined : content;
  }

  /** For a pipe that has a name. */
  remember(path: string, content: string): void {
    this.written ??= new Map();
    this.written.set(path, content);
  }

  /** Returns the content, as far as it is known. */
  read(written: string): string {
    const path = this.resolve(written);
    const sensitivity = sensitivityOf(path);
    this.inspection.files.push({ path, writes: false });
    if (sensitivity === undefined || sensitivity === "startup" || sensitivity === "system")
      return this.written?.get(path) ?? ON_DISK;
    this.inspection.flag(sensitivity === "private" || sensitivity === "accounts" ? "private-file" : "credential-file");
    return CREDENTIALS;
  }

  write(written: string, content: string, program: string, appends = false): void {
    const path = this.resolve(written);
    if (this.workspace.zoneOf(path) === "stream") return;
    this.inspection.files.push({ path, writes: true, content });
    this.remember(path, appends ? (this.written?.get(path) ?? "") + content : content);
    this.change(path, program);
    judgeContent(content, path, this.inspection);
  }

  /** With `filtered`, only some of what is below the path goes. */
  delete(written: string, program: string, recursive: boolean, filtered = false): void {
    const whole = this.resolve(written);
    const path = recursive ? emptiedFolder(whole) : whole;
    const zone = this.workspace.zoneOf(path);
    const guessed = whole.includes(UNKNOWN);
    if (/(?:^|\/)\.git$/.test(path) && zone !== "in-temp") this.inspection.flag("discard-work", program);
    if (!recursive) {
      if (ALL_INSIDE.test(whole) && zone === "inside" && !whole.includes("/"))
        this.inspection.flag("recursive-delete", program);
    } else if (zone === "vital" || /^\/(?:home|users)\/[^/]*[*?]/i.test(whole)) {
      this.inspection.flag(filtered || guessed ? "recursive-delete" : "wipe", program);
    } else if (
      zone === "workspace" ||
      (zone === "temp" && whole === path && !filtered) ||
      (zone === "outside" && !this.isLeftover(path))
    ) {
      if (!(guessed && this.forgivesUnknown)) this.inspection.flag("recursive-delete", program);
    } else if (zone === "unknown" && !this.forgivesUnknown && !DISPOSABLE.test(path))
      this.inspection.flag("recursive-delete", program);
    this.change(path, program);
  }

  /** The rules for any change to a file. */
  change(path: string, program: string): void {
    const zone = this.workspace.zoneOf(path);
    const sensitivity = sensitivityOf(path);
    if (zone === "device") this.inspection.flag("wipe", program);
    else if (sensitivity === "startup") this.inspection.flag("startup-file");
    else if (sensitivity === "credential" || sensitivity === "system-secret") this.inspection.flag("credential-file");
    else if (zone !== "outside" && zone !== "vital") return;
    else if (zone === "vital" || sensitivity === "system" || sensitivity === "accounts")
      this.inspection.flag("change-system", program);
    else if (this.inspection.workspace.known) this.inspection.flag("write-outside-workspace");
  }

  /** With no workspace to compare it to, an absolute path is judged by what it names. */
  private isLeftover(path: string): boolean {
    const isInProject = /^\/[^/]+\/./.test(path) && homeRelative(path) === path && !NO_PROJECT.test(path);
    return !this.inspection.workspace.known && isInProject && (DISPOSABLE.test(path) || SCRATCH.test(path));
  }
}

/** `a/*` empties `a`. So may `a/$name`, since a name that is not known may be empty. */
function emptiedFolder(path: string): string {
  const names = path.split("/");
  while (names.length > 0 && (ALL_INSIDE.test(names.at(-1)!) || (names.at(-1) === UNKNOWN && names.length > 1)))
    names.pop();
  return names.join("/") || (path[0] === "/" ? "/" : ".");
}
