import { SallyportError } from "../core/errors.ts";

/** Drivers' own messages can quote an address, a password or a row, so only a cause that is known is passed on. */
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/ECONNREFUSED/, "it refuses connections"],
  [/ENOTFOUND|EAI_AGAIN/, "its host name is not known"],
  [/SQLITE_BUSY|SQLITE_LOCKED|^55P03/, "another process keeps it locked"],
  [/timed? ?out|^57014/i, "it does not answer"],
  [/\bOOM\b|SQLITE_FULL|ENOSPC|^53[12]00/, "it is full"],
  [/WRONGPASS|NOAUTH|NOPERM|^28\w{3}|^42501|SASL/, "it refuses these credentials"],
  [/READONLY|MISCONF|^25006/, "it takes no writes"],
  [/SQLITE_NOTADB|SQLITE_CORRUPT/, "its file is damaged, or is not a database"],
  [/SQLITE_CANTOPEN|EACCES|EROFS|ENOTDIR|EISDIR|EEXIST|Unable to open/, "its file cannot be opened for writing"],
  [/SQLITE_IOERR/, "its disk is full or has failed"],
  [/^3D000/, "there is no database of that name"],
  [/^53300/, "it has too many connections"],
  [/\bMOVED\b/, "it is a cluster, whose URL starts with redis+cluster://"],
  [/CERT|SSL|TLS/, "its TLS connection cannot be set up or trusted"],
  [/LOADING|CLUSTERDOWN|^57P0\d/, "it is starting or stopping"],
  [/ECONNRESET|EPIPE|onnection|writeable|retries|slots cache|isn't ready/, "the connection is lost"],
];

export function unavailable(what: string, cause: string): SallyportError {
  return new SallyportError("UNAVAILABLE", `${what} cannot be used: ${cause}`);
}

/** `what` starts the sentence, as in "The Redis store". */
export function failureOf(what: string, error: unknown): SallyportError {
  if (error instanceof SallyportError) return error;
  const { code = "", message = "", name = "an error" } = error as NodeJS.ErrnoException;
  const [, cause = `it failed with ${code || name}`] = CAUSES.find(([sign]) => sign.test(`${code} ${message}`)) ?? [];
  return unavailable(what, cause);
}

/** Loads an optional package, or says how to get it. */
export async function optionalPackage<Module>(name: string, load: () => Promise<Module>): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new SallyportError("BAD_POLICY", `This policy needs the package ${name}. Install it: npm install ${name}`);
  }
}
