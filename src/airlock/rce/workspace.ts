import { UNKNOWN } from "../exfiltration/hosts.ts";

/**
 * Where a path lies. `workspace` and `temp` are the folders themselves, `vital` is the root, a system folder
 * or a home, and `unknown` starts with something that is known only at run time.
 */
export type Zone = "inside" | "workspace" | "in-temp" | "temp" | "outside" | "vital" | "device" | "stream" | "unknown";

const TEMP =
  /^(?:(?:\/private)?(?:\/var)?\/tmp|\/dev\/shm|(?:\/private)?\/var\/folders\/[^/]+\/[^/]+\/T|~\/\.cache|\/var\/cache|\/var\/lib\/apt\/lists|~\/AppData\/Local\/Temp)(?=\/|$)/;
const HOME = /^(?:~[^/]*|(?:\/[a-z]:)?\/(?:home|users)\/[^/]+|(?:\/var)?\/root)(?=\/|$)/i;
const VITAL =
  /^(?:~|\/|\/[a-z]:(?:\/(?:windows|users))?|\/(?:s?bin|boot|dev|etc|home|lib\d*|opt|proc|srv|sys|var|var\/lib|usr(?:\/(?:s?bin|lib|local))?|users|system|library|applications|volumes|private|mnt|media))$/i;
const STREAM = /^\/dev\/(?:null|zero|full|u?random|tty|std(?:in|out|err)|fd\/.*|pts\/.*)$/;
const DEVICE = /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md|dm-|loop|mapper\/|k?mem|port|root)/;
const NEEDS_NORMALIZING = /(?:^|\/)\.\.?(?:\/|$)|\/\/|\/$/;

/** Resolves paths by their text alone. It never looks at a disk, so it cannot see through a link. */
export class Workspace {
  /** Where relative paths start. */
  readonly start: string;
  /** Where none is known, a relative path that stays below its start is inside. */
  readonly known: boolean;
  private readonly roots: readonly string[];

  constructor(roots: readonly string[]) {
    this.roots = roots.map((root) => this.resolve(root, "/"));
    this.known = roots.length > 0;
    this.start = this.roots[0] ?? ".";
  }

  /** Gives a path that starts with `/` or `~`, or else is relative to the start. */
  resolve(written: string, cwd = this.start): string {
    const path = /^[a-z]:[\\/]/i.test(written) ? `/${written.replaceAll("\\", "/")}` : written;
    const isRooted = path[0] === "/" || path[0] === "~" || path[0] === UNKNOWN;
    const whole = isRooted || cwd === "." ? path : `${cwd}/${path}`;
    return NEEDS_NORMALIZING.test(whole) ? normalized(whole) : whole;
  }

  zoneOf(path: string): Zone {
    if (path[0] === UNKNOWN) return "unknown";
    if (path[0] !== "/" && path[0] !== "~") {
      return path === "." ? "workspace" : path === ".." || path.startsWith("../") ? "outside" : "inside";
    }
    const fromHome = homeRelative(path);
    // Even where the agent was started in one.
    if (VITAL.test(fromHome)) return "vital";
    if (path.startsWith("/dev/") && !path.startsWith("/dev/shm"))
      return STREAM.test(path) ? "stream" : DEVICE.test(path) ? "device" : "outside";
    for (const written of this.roots) {
      const root: string = path[0] === "~" ? homeRelative(written) : written;
      if (path === root) return "workspace";
      if (path.startsWith(root) && (root === "/" || path[root.length] === "/")) return "inside";
    }
    if (this.roots.some((root) => root.startsWith(`${path}/`))) return "outside";
    const temp = TEMP.exec(fromHome)?.[0];
    return temp === undefined ? "outside" : temp === fromHome ? "temp" : "in-temp";
  }
}

/** Anyone's home folder becomes `~`. */
export function homeRelative(path: string): string {
  return path.replace(HOME, "~");
}

/** The standard library's version knows no `~`, and takes quadratic time on a long run of `../`. */
function normalized(path: string): string {
  const isRooted = path[0] === "/" || path[0] === "~";
  const names: string[] = [];
  for (const name of (path[0] === "~" ? `/home/${path}` : path).split("/")) {
    const last = names.at(-1);
    if (name !== "..") {
      if (name !== "" && name !== ".") names.push(name);
    } else if (last === undefined ? !isRooted : last === "..") names.push(name);
    else if (!(names.length === 1 && last![0] === UNKNOWN)) names.pop();
  }
  return isRooted ? `/${names.join("/")}`.replace(/^\/home\/~/, "~") : names.join("/") || ".";
}
